import { useState, type ReactElement } from "react";
import { viewOptionsOf } from "../../../formats";
import type { FileDiff, OsText } from "../../../host";
import { EmptyState } from "../../../shared";
import { capitalise } from "../../../shared/text";
import { LineComments, useFileComments } from "../comments/LineComments";
import { SUBJECT_ICONS } from "../diff/ChangeCard";
import { describeSide, nounOf } from "../diff/describe";
import { PreparedDiff } from "../diff/PreparedDiff";
import { useSessionReview } from "../state/context";
import type { OpenFile } from "../state/state";
import { FormatView } from "./FormatView";
import { Excerpt, WholeText } from "./Rows";

interface Props {
  file: OpenFile;
  diff: FileDiff;
  view: "structure" | "natural" | "text";
  isCurrent: boolean;
  onShown: () => void;
}

/** A file in a view other than its diff. Views that do not show changes get one above them. */
export function FileBody({ view, onShown, ...props }: Props): ReactElement {
  const { diff } = props;
  const prepared = PreparedDiff.of(diff);
  const [previewed, setPreviewed] = useState(false);
  // The excerpt of an added file leaves its lines to the view below.
  const incomplete = view === "natural" && diff.old.type === "absent" && !previewed;

  const form = view === "text" ? undefined : viewOptionsOf(diff)[view];
  const formed = form && <FormatView {...props} form={form} onShown={() => (setPreviewed(true), onShown())} />;
  if (formed && form?.decides) {
    return (
      <>
        <Comments path={diff.path} />
        {formed}
      </>
    );
  }
  const shown = diff.new.type === "absent" ? diff.old : diff.new;
  const noun = prepared.sides.new.length === 0 && shown.type === "text" ? "file" : nounOf(shown);
  return (
    <>
      <Excerpt {...props} incomplete={incomplete} />
      {formed ? (
        formed
      ) : shown.type === "text" && shown.text !== "" ? (
        <WholeText {...props} />
      ) : shown.type === "absent" ? (
        <EmptyState icon={SUBJECT_ICONS.deleted} title="This file is gone" />
      ) : (
        <EmptyState icon={SUBJECT_ICONS[shown.type]} title={capitalise(noun)}>
          {describeSide(shown, 0)}
        </EmptyState>
      )}
    </>
  );
}

/** A view of cells, values or blocks has no line to put them under. */
function Comments({ path }: { path: OsText }): ReactElement | false {
  const { session, scope } = useSessionReview().model;
  const comments = useFileComments(session, path, scope !== undefined);
  return comments.length > 0 && <LineComments loose {...{ session, comments }} />;
}
