import type { ReactElement } from "react";
import type { FileDiff } from "../../../host";
import { commentHome, startComment } from "../comments/drafts";
import { FlagCard } from "../comments/FlagCard";
import { LineComments } from "../comments/LineComments";
import { Slot } from "../comments/Movable";
import styles from "../diff/Diff.module.css";
import { indexOn, type LinesRow } from "../diff/rows";
import { useSessionReview } from "../state/context";
import { rowAnchor } from "./anchors";
import { openInEditor } from "./fileCommands";
import { lineOfRow } from "./place";
import type { PlacedComments } from "./placeComments";
import type { Annotations } from "./useAnnotations";

interface Props {
  diff: FileDiff;
  row: LinesRow;
  annotations: Annotations;
}

/** A line's flags and comments, and the button that adds one. */
export function LineAnnotations({ diff, row, annotations }: Props): ReactElement {
  const { model } = useSessionReview();
  const at = { old: indexOn("old", row) ?? -1, new: indexOn("new", row) ?? -1 };
  const here = <Each,>(placed: PlacedComments<Each>): Each[] => [
    ...(placed.old.get(at.old) ?? []),
    ...(placed.new.get(at.new) ?? []),
  ];
  const [comments, hasDraft] = [here(annotations.comments), here(annotations.draft).length > 0];
  const flags = annotations.flags.filter(({ side, line }) => at[side] === line - 1);
  return (
    <>
      <button
        className={styles.remark}
        tabIndex={-1}
        aria-label="Comment on this line"
        onClick={({ shiftKey }) =>
          shiftKey ? openInEditor(model.session, diff.path, lineOfRow(row)) : startComment(rowAnchor(model, diff, row))
        }
        title="Comment on this line. Shift+click opens it in your editor."
      />
      {(comments.length > 0 || flags.length > 0 || hasDraft) && (
        <LineComments session={model.session} comments={comments}>
          {flags.map((flag, index) => (
            <FlagCard key={index} flag={flag} anchor={() => rowAnchor(model, diff, row, flag.side)} />
          ))}
          {hasDraft && <Slot home={commentHome(model.session)} />}
        </LineComments>
      )}
    </>
  );
}

/** The comments that no line on show can carry. */
export function LooseComments({ annotations: { comments } }: { annotations: Annotations }): ReactElement | false {
  const { model } = useSessionReview();
  return comments.loose.length > 0 && <LineComments session={model.session} comments={comments.loose} loose />;
}
