import { diffArrays } from "diff";
import type { Block, FileDiff, HunkId } from "../../../host";
import type { Sides } from "./lines";

/** A block, or the part of one that differs by more than white space. */
export type Run = Block & { whole?: Block };

/** In lines. A block that differs by more is shown as it is. */
const MAX_EDITS = 1_000;

export interface Unspaced {
  diff: FileDiff;
  /** The changes of which nothing is left to show. */
  hidden: Set<HunkId>;
}

/** The diff with lines that differ in white space alone taken as unchanged. */
export function withoutSpacing(diff: FileDiff, sides: Sides): Unspaced {
  const blocks = diff.blocks.flatMap((block) => runsOf(block, sides));
  const left = new Set(blocks.map(({ hunk }) => hunk));
  const hidden = new Set(diff.hunks.flatMap(({ id, kind }) => (kind === "lines" && !left.has(id) ? [id] : [])));
  return { diff: { ...diff, blocks, hunks: diff.hunks.filter(({ id }) => !hidden.has(id)) }, hidden };
}

function runsOf(whole: Block, sides: Sides): Run[] {
  const bare = (text: string): string => text.replace(/[ \t\r\f\v]+/g, "");
  const before = sides.old.texts(whole.old_index, whole.old_lines).map(bare);
  const after = sides.new.texts(whole.new_index, whole.new_lines).map(bare);
  const edits = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!edits) return [whole];

  const runs: Run[] = [];
  let run: Run = { ...whole, old_lines: 0, new_lines: 0, whole };
  for (const { added, removed, count } of edits) {
    if (added || removed) {
      run[added ? "new_lines" : "old_lines"] += count;
      if (runs.at(-1) !== run) runs.push(run);
    } else {
      const [old_index, new_index] = [run.old_index + run.old_lines + count, run.new_index + run.new_lines + count];
      run = { ...run, old_index, new_index, old_lines: 0, new_lines: 0 };
    }
  }
  return runs;
}
