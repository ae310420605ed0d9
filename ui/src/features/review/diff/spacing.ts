import type { Block, FileDiff, HunkId } from "../../../host";
import { changedRuns } from "./changedRuns";
import type { Sides } from "./lines";

/** A block, or the part of one that differs by more than white space. */
export type Run = Block & { whole?: Block };

export interface FilteredDiff {
  diff: FileDiff;
  /** The changes of which nothing is left to show. */
  hidden: Set<HunkId>;
}

/** The diff with lines that differ in white space alone taken as unchanged. */
export function ignoreWhitespace(diff: FileDiff, sides: Sides): FilteredDiff {
  const blocks = diff.blocks.flatMap((block) => runsOf(block, sides));
  const left = new Set(blocks.map(({ hunk }) => hunk));
  const hidden = new Set(diff.hunks.flatMap(({ id, kind }) => (kind === "lines" && !left.has(id) ? [id] : [])));
  return { diff: { ...diff, blocks, hunks: diff.hunks.filter(({ id }) => !hidden.has(id)) }, hidden };
}

function runsOf(whole: Block, sides: Sides): Run[] {
  const bare = (text: string): string => text.replace(/[ \t\r\f\v]+/g, "");
  const before = sides.old.texts(whole.old_index, whole.old_lines).map(bare);
  const after = sides.new.texts(whole.new_index, whole.new_lines).map(bare);
  return changedRuns({ ...whole, whole }, before, after) ?? [whole];
}
