import type { Block, CommentAnchor } from "../../../host";
import type { Lines, Sides } from "../diff/lines";

export const REMOVED = "removed from line ";

/** A file's comments, by the line that each stands under, counted from 0. */
export interface PlacedComments<Comment> {
  old: Map<number, Comment[]>;
  new: Map<number, Comment[]>;
  /** Those that no line on show can carry. */
  loose: Comment[];
}

/**
 * The engine follows a comment through today's file. Removed lines move with each accept, and a past turn has lines of
 * its own, so there a comment is found by what it quotes. The past leaves out those that are about other text.
 */
export function placeComments<Comment extends { anchor: CommentAnchor; gone?: boolean }>(
  comments: Comment[],
  sides: Sides,
  removed: Block[],
  isPast: boolean,
): PlacedComments<Comment> {
  const placed: PlacedComments<Comment> = { old: new Map(), new: new Map(), loose: [] };
  for (const comment of comments) {
    const { line, lines, place, quote } = comment.anchor;
    const side = line === null ? "old" : "new";
    let at: number | undefined;
    if (line === null && place?.startsWith(REMOVED)) {
      const among = removed.flatMap(({ old_index, old_lines }) => range(old_index, old_lines));
      at = nearestCopy(sides.old, quote, among, Number(place.slice(REMOVED.length)) - 1);
    } else if (line !== null && isPast) {
      const first = nearestCopy(sides.new, quote, range(0, sides.new.length), line - 1);
      at = first === undefined ? undefined : first + lines - 1;
    } else if (line !== null && sides.new.length > 0) {
      at = Math.min(comment.gone ? line : line + lines - 1, sides.new.length) - 1;
    }
    if (at !== undefined) placed[side].set(at, [...(placed[side].get(at) ?? []), comment]);
    else if (!isPast || quote === "") placed.loose.push(comment);
  }
  return placed;
}

function range(start: number, length: number): number[] {
  return Array.from({ length }, (_, offset) => start + offset);
}

function nearestCopy(text: Lines, quote: string, among: number[], to: number): number | undefined {
  const wanted = quote.split("\n");
  const copies = among.filter((start) => wanted.every((line, offset) => text.text(start + offset) === line));
  return copies.toSorted((a, b) => Math.abs(a - to) - Math.abs(b - to))[0];
}
