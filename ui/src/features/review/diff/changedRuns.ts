import { diffArrays } from "diff";
import type { Block } from "../../../host";

/** In lines. Past this, finding the lines that two texts share would hold up the window. */
const MAX_EDITS = 1_000;

/** The parts of a block in which its two sides differ, or undefined if they differ too much to tell. */
export function changedRuns<Run extends Block>(block: Run, before: string[], after: string[]): Run[] | undefined {
  const edits = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!edits) return undefined;

  const runs: Run[] = [];
  let run = { ...block, old_lines: 0, new_lines: 0 };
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
