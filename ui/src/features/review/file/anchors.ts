import type { Anchor } from "../../../data";
import type { FileDiff } from "../../../host";
import { PreparedDiff } from "../diff/PreparedDiff";
import type { ReviewModel } from "../state/model";
import { REMOVED } from "./placeComments";

/** A longer change is quoted by its start. */
const QUOTED_LINES = 40;

export function linesAnchor(model: ReviewModel, diff: FileDiff, side: "old" | "new", index: number, count = 1): Anchor {
  const lines = Math.min(count, QUOTED_LINES);
  const quote = PreparedDiff.of(diff).sides[side].texts(index, lines).join("\n");
  const place = side === "old" ? `${REMOVED}${index + 1}` : null;
  return { session: model.session, path: diff.path, line: side === "new" ? index + 1 : null, lines, place, quote };
}

/** The chosen lines, or else the current change, or else the file. */
export function currentAnchor(model: ReviewModel): Anchor | null {
  const { file, cursor, chosen } = model.state;
  const own = model.navigator?.anchor();
  if (own || !file?.diff) return own ?? null;
  const block = model.navigator ? undefined : file.diff.blocks.find(({ hunk }) => hunk === cursor?.hunk);
  if (!block) return { session: model.session, path: file.path, line: null, lines: 0, place: null, quote: "" };

  const all = chosen?.lines.size ? [...chosen.lines].sort((a, b) => a - b) : [];
  const added = all.filter((line) => line >= block.old_lines).map((line) => line - block.old_lines);
  const side = (all.length > 0 ? added.length : block.new_lines) > 0 ? "new" : "old";
  const lines = side === "new" ? added : all;
  const [first, last] = [lines[0] ?? 0, lines.at(-1) ?? block[`${side}_lines`] - 1];
  return linesAnchor(model, file.diff, side, block[`${side}_index`] + first, last - first + 1);
}
