import type { FileDiff } from "../../../host";
import type { Row } from "../diff/rows";
import type { ReviewModel } from "../state/model";
import { currentAnchor } from "./anchors";

/** The line of today's file, counted from 1, that a row shows or, for a removed one, that took its place. */
export function lineOfRow(row: Extract<Row, { type: "line" }>): number {
  return (row.new ?? row.block?.new_index ?? 0) + 1;
}

/** The line that the reader is at: one that was asked for, the current change's, or else the first on screen. */
export function currentLine(model: ReviewModel): number | undefined {
  const { file, cursor } = model.state;
  const topRow = model.places.get("text")?.seen[0]?.index;
  return (
    file?.targetLine?.line ??
    currentAnchor(model)?.line ??
    blockLine(file?.diff, cursor?.hunk) ??
    (topRow && topRow + 1)
  );
}

function blockLine(diff: FileDiff | null | undefined, hunk: string | null | undefined): number | undefined {
  const block = diff?.blocks.find((block) => block.hunk === hunk);
  return block && block.new_index + 1;
}
