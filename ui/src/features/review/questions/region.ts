import { diffArrays } from "diff";
import type { Block, ConflictRegion, FileDiff, OsText } from "../../../host";
import { Lines } from "../diff/lines";

/** Past this, finding the lines that two texts share would hold up the window. */
const MAX_EDITS = 1000;

/** A region as a diff from what is there to what is wanted. */
export function diffOf(path: OsText, { id, current, wanted }: ConflictRegion): FileDiff {
  const [old, now] = [Lines.of(current), Lines.of(wanted)];
  const whole = { hunk: id, old_index: 0, old_lines: old.length, new_index: 0, new_lines: now.length };
  const raw = ({ source }: Lines): string[] => source.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const runs = diffArrays(raw(old), raw(now), { maxEditLength: MAX_EDITS });

  const blocks: Block[] = runs ? [] : [whole];
  let block: Block | null = null;
  let [old_index, new_index] = [0, 0];
  for (const { added, removed, count } of runs ?? []) {
    if (!added && !removed) block = null;
    else if (!block) blocks.push((block = { hunk: id, old_index, old_lines: 0, new_index, new_lines: 0 }));
    if (block) block[added ? "new_lines" : "old_lines"] += count;
    if (!added) old_index += count;
    if (!removed) new_index += count;
  }
  return { path, old: current, new: wanted, hunks: [], blocks, problems: [] };
}
