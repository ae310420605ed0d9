import type { Anchor } from "../../../data";
import type { FileDiff } from "../../../host";
import { PreparedDiff } from "../diff/PreparedDiff";
import { indexOn, type LinesRow } from "../diff/rows";
import type { ReviewModel } from "../state/model";
import { currentStop } from "../state/stops";
import { REMOVED } from "./placeComments";

/** A longer change is quoted by its start. */
const QUOTED_LINES = 40;

export function linesAnchor(model: ReviewModel, diff: FileDiff, side: "old" | "new", index: number, count = 1): Anchor {
  const lines = Math.min(count, QUOTED_LINES);
  const quote = PreparedDiff.of(diff).sides[side].texts(index, lines).join("\n");
  const place = side === "old" ? `${REMOVED}${index + 1}` : null;
  return { session: model.session, path: diff.path, line: side === "new" ? index + 1 : null, lines, place, quote };
}

/** A row's line, on the new side unless it is only on the old. One from another file goes by the line that it became. */
export function rowAnchor(model: ReviewModel, diff: FileDiff, row: LinesRow, side?: "old" | "new"): Anchor {
  const old = indexOn("old", row);
  if (old !== null && (side === "old" || row.new === null)) return linesAnchor(model, diff, "old", old);
  return linesAnchor(model, diff, "new", row.new ?? row.block?.new_index ?? 0);
}

/** The chosen lines, or else the current change, or else the file. */
export function currentAnchor(model: ReviewModel): Anchor | null {
  const { file, chosen } = model.state;
  const own = model.navigator?.anchor();
  if (own || !file?.diff) return own ?? null;
  const block = chosen?.lines.size ? file.diff.blocks.find(({ hunk }) => hunk === chosen.hunk.id) : undefined;
  if (chosen && block) {
    const all = [...chosen.lines].sort((a, b) => a - b);
    const added = all.filter((line) => line >= block.old_lines).map((line) => line - block.old_lines);
    const [side, lines] = added.length > 0 ? (["new", added] as const) : (["old", all] as const);
    const [first = 0, last = 0] = [lines[0], lines.at(-1)];
    return linesAnchor(model, file.diff, side, block[`${side}_index`] + first, last - first + 1);
  }

  const stop = model.navigator ? undefined : currentStop(model.state);
  // The places of a fold or of a whole-file change can lie far apart.
  const parts =
    (stop?.type === "fold" || stop?.hunks[0]?.kind === "whole" ? stop.parts.slice(0, 1) : stop?.parts) ?? [];
  const side = parts.some(({ new_lines }) => new_lines > 0) ? "new" : "old";
  const onSide = parts.filter((part) => part[`${side}_lines`] > 0);
  const [first, last] = [onSide[0], side === "new" ? onSide.at(-1) : onSide[0]];
  if (!first || !last) return { session: model.session, path: file.path, line: null, lines: 0, place: null, quote: "" };
  const start = first[`${side}_index`];
  return linesAnchor(model, file.diff, side, start, last[`${side}_index`] + last[`${side}_lines`] - start);
}
