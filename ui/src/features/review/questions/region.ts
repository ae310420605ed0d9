import type { ConflictRegion, FileDiff, OsText } from "../../../host";
import { changedRuns } from "../diff/changedRuns";
import { Lines } from "../diff/lines";

/** A region as a diff from what is there to what is wanted. */
export function diffOf(path: OsText, { id, current, wanted }: ConflictRegion): FileDiff {
  const [old, now] = [Lines.of(current), Lines.of(wanted)];
  const whole = { hunk: id, old_index: 0, old_lines: old.length, new_index: 0, new_lines: now.length };
  const raw = ({ source }: Lines): string[] => source.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const blocks = changedRuns(whole, raw(old), raw(now)) ?? [whole];
  return { path, old: current, new: wanted, hunks: [], blocks, problems: [] };
}
