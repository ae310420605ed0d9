import type { ReactElement } from "react";
import type { FileDiff } from "../../../host";
import type { Span } from "../../../shared/wordMarks";
import { startComment } from "../comments/CommentEditor";
import { LineComments } from "../comments/LineComments";
import styles from "../diff/Diff.module.css";
import type { Row } from "../diff/rows";
import { useSessionReview } from "../state/context";
import { linesAnchor } from "./anchors";
import { openInEditor } from "./fileCommands";
import { lineOfRow } from "./place";
import type { PlacedComments } from "./placeComments";

interface Props {
  diff: FileDiff;
  row: Extract<Row, { type: "line" }>;
  comments: PlacedComments;
}

/** A line's comments, and the button that adds one. */
export function LineAnnotations({ diff, row, comments }: Props): ReactElement {
  const { model } = useSessionReview();
  const side = row.new === null ? "old" : "new";
  const anchor = (): ReturnType<typeof linesAnchor> => linesAnchor(model, diff, side, row[side] ?? 0);
  const here = [...(comments.old.get(row.old ?? -1) ?? []), ...(comments.new.get(row.new ?? -1) ?? [])];
  return (
    <>
      <button
        className={styles.remark}
        tabIndex={-1}
        aria-label="Comment on this line"
        onClick={({ shiftKey }) =>
          shiftKey ? openInEditor(model.session, diff.path, lineOfRow(row)) : startComment(anchor())
        }
        title="Comment on this line. Shift+click opens it in your editor."
      />
      <LineComments session={model.session} comments={here} />
    </>
  );
}

/** The unchanged lines that have comments and so must not be folded, by their place in the old text. */
export function commentedSpans({ blocks }: FileDiff, comments: PlacedComments): Span[] {
  return [...comments.new.keys()].map((index): Span => {
    const line = index + 1;
    const above = blocks.findLast((block) => block.new_index + block.new_lines < line);
    const old = line + (above ? above.old_index + above.old_lines - above.new_index - above.new_lines : 0);
    return [old - 2, old + 1];
  });
}
