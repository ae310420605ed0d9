import type { LinesRow } from "../diff/rows";
import type { ReviewModel } from "../state/model";
import { currentStop } from "../state/stops";
import { currentAnchor } from "./anchors";

/** The line of today's file, counted from 1, that a row shows or, for a removed one, that took its place. */
export function lineOfRow(row: LinesRow): number {
  return (row.new ?? row.block?.new_index ?? 0) + 1;
}

/** The line that the reader is at: one that was asked for, the current change's, or else the first on screen. */
export function currentLine(model: ReviewModel): number | undefined {
  const { file } = model.state;
  const part = currentStop(model.state)?.parts[0];
  const topRow = model.places.get("text")?.seen[0]?.index;
  return (
    file?.targetLine?.line ??
    (file?.sought?.side === "new" ? file.sought.index + 1 : undefined) ??
    currentAnchor(model)?.line ??
    (part && part.new_index + 1) ??
    (topRow && topRow + 1)
  );
}
