import { useState, type ReactElement } from "react";
import { viewOptionsOf } from "../../../formats";
import type { FileDiff } from "../../../host";
import { EmptyState } from "../../../shared";
import { capitalise } from "../../../shared/text";
import { SUBJECT_ICONS } from "../diff/ChangeCard";
import { describeSide, nounOf } from "../diff/describe";
import { PreparedDiff } from "../diff/PreparedDiff";
import { useReview } from "../state/context";
import { FormatView } from "./FormatView";
import { Rows } from "./Rows";
import type { View } from "./views";

/** The open file in its chosen view. Views that do not show changes get the current one above them. */
export function FileBody({ diff, view }: { diff: FileDiff; view: View }): ReactElement {
  const hasCurrent = useReview(({ cursor }) => diff.hunks.some(({ id }) => id === cursor?.hunk));
  const prepared = PreparedDiff.of(diff);
  const [previewed, setPreviewed] = useState(false);
  // The excerpt of an added file leaves its lines to the view below.
  const incomplete = view === "natural" && diff.old.type === "absent" && !previewed;

  if (view === "unified" || view === "split") return <Rows prepared={prepared} part={view} />;
  const form = view === "text" ? undefined : viewOptionsOf(diff)[view];
  const formed = form && <FormatView diff={diff} form={form} onShown={() => setPreviewed(true)} />;
  if (formed && form?.decides) return formed;
  const shown = diff.new.type === "absent" ? diff.old : diff.new;
  const noun = prepared.sides.new.length === 0 && shown.type === "text" ? "file" : nounOf(shown);
  return (
    <>
      {hasCurrent && <Rows prepared={prepared} part="excerpt" incomplete={incomplete} />}
      {formed ? (
        formed
      ) : shown.type === "text" && shown.text !== "" ? (
        <Rows prepared={prepared} part="text" />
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
