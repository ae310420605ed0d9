import type { Hunk, Target } from "../../../host";
import { clamp } from "../../../shared";
import type { Run } from "../diff/spacing";

/** Some lines of one change. Its removed lines and then its added ones are counted from 0. */
export interface LineSelection {
  hunk: Hunk;
  lines: ReadonlySet<number>;
  /** Where a range starts. */
  anchor: number;
  /** Where the keyboard is, if it is choosing. */
  head: number | null;
}

/** A whole-file change has lines of its own only if the file is new or gone. */
export function hasLinesToChoose({ kind, old_lines, new_lines, ownership }: Hunk): boolean {
  const isOneRun = kind === "lines" || (kind === "whole" && (old_lines === 0 || new_lines === 0));
  return isOneRun && old_lines + new_lines > 0 && ownership !== "other";
}

export function lineOf(run: Run, side: "old" | "new", index: number): number {
  const block = run.whole ?? run;
  return side === "old" ? index - block.old_index : block.old_lines + index - block.new_index;
}

/** The lines from one to another. Side by side, a range that crosses over takes both halves of its rows. */
export function between({ old_lines, new_lines }: Hunk, from: number, to: number, split: boolean): number[] {
  const span = (a: number, b: number): number[] =>
    Array.from({ length: Math.abs(a - b) + 1 }, (_, offset) => Math.min(a, b) + offset);
  if (!split || from < old_lines === to < old_lines) return span(from, to);
  const rows = span(Math.min(from, to), Math.max(from, to) - old_lines);
  return [
    ...rows.filter((row) => row < old_lines),
    ...rows.filter((row) => row < new_lines).map((row) => old_lines + row),
  ];
}

/** The lines of these parts of a change. */
export function selectionOf(hunk: Hunk, parts: Run[]): LineSelection {
  const lines = parts.flatMap((part) =>
    (["old", "new"] as const).flatMap((side) =>
      Array.from({ length: part[`${side}_lines`] }, (_, offset) => lineOf(part, side, part[`${side}_index`] + offset)),
    ),
  );
  return { hunk, lines: new Set(lines), anchor: lines[0] ?? 0, head: null };
}

export function withLines(lines: ReadonlySet<number>, range: number[], add: boolean): Set<number> {
  const result = new Set(lines);
  for (const line of range) {
    if (add) result.add(line);
    else result.delete(line);
  }
  return result;
}

/** What a key does to the lines that are being chosen, or undefined if it is not one for that. */
export function selectionAfterKey(chosen: LineSelection, keys: string): LineSelection | null | undefined {
  const { hunk, lines } = chosen;
  const at = chosen.head ?? chosen.anchor;
  if (keys === "Escape") return null;
  if (keys === " ") return { hunk, lines: withLines(lines, [at], !lines.has(at)), anchor: at, head: at };
  const step = keys.endsWith("ArrowDown") ? 1 : keys.endsWith("ArrowUp") ? -1 : 0;
  if (step === 0) return undefined;
  const head = clamp(at + step, 0, hunk.old_lines + hunk.new_lines - 1);
  return { hunk, lines: keys.startsWith("Shift+") ? withLines(lines, [at, head], true) : lines, anchor: head, head };
}

export function targetOf({ hunk: { id, old_lines }, lines }: LineSelection): Target {
  const sorted = [...lines].sort((a, b) => a - b);
  return {
    type: "lines",
    id,
    old: sorted.filter((line) => line < old_lines),
    new: sorted.filter((line) => line >= old_lines).map((line) => line - old_lines),
  };
}
