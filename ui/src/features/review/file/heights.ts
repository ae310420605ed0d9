import type { Change } from "../../../host";
import { HEIGHTS } from "../diff/rows";

/** As Reading.module.css has it. */
export const HEADING = 36;
/** Thousands of files then stay under the tallest element that WebKit lays out. */
const TALLEST_GUESS = 3000;
const CONTEXT = 6 * HEIGHTS.line + HEIGHTS.gap;

const guesses = new WeakMap<Change, number>();

/** In pixels, for a file that has not been drawn. */
export function guessHeight(change: Change | undefined): number {
  if (!change) return 10 * HEADING;
  let height = guesses.get(change);
  if (height === undefined) {
    height = HEADING;
    for (const { kind, old_lines, new_lines } of change.hunks) {
      height += (old_lines + new_lines) * HEIGHTS.line + (kind === "lines" ? CONTEXT : HEIGHTS.card);
    }
    guesses.set(change, (height = Math.min(height, TALLEST_GUESS)));
  }
  return height;
}
