import type { Block, FileDiff, Hunk, HunkId } from "../../../host";
import type { Span } from "../../../shared/wordMarks";
import type { Sides } from "./lines";

/** What the diff draws, top to bottom. `hunk` is the change under whose header the row stands. */
export type Row = { hunk: HunkId | null } & (
  | { type: "header"; change: Hunk; blocks: Block[] }
  /** Describes a change that lines alone do not show. */
  | { type: "card"; change: Hunk }
  /** Folded unchanged lines, by their place in the old text. */
  | { type: "gap"; span: Span; first: boolean; last: boolean }
  /** Indexes of lines. With a block they are changed, and in a unified diff only one is set. */
  | { type: "line"; old: number | null; new: number | null; block: Block | null }
  /** Stands for the rows past the limit. */
  | { type: "cut" }
);

export interface Layout {
  split: boolean;
  /** Unchanged lines on each side of a change. */
  context: number;
  /** Further unchanged lines that the reader has unfolded, by their place in the old text. */
  unfolded: Span[];
}

/** Keeps the list well under the tallest element that WebKit lays out. */
export const MAX_ROWS = 500_000;
/** A fold takes about as much room as this many lines. */
const MIN_GAP = 3;

export function diffRows(diff: FileDiff, sides: Sides, layout: Layout): Row[] {
  const rows: Row[] = [];
  const blocksOf = new Map<HunkId, Block[]>(diff.hunks.map(({ id }) => [id, []]));
  for (const block of diff.blocks) blocksOf.get(block.hunk)?.push(block);

  let hunk: HunkId | null = null;
  const unopened = new Map(diff.hunks.map((change) => [change.id, change]));
  const open = (id: HunkId): void => {
    const change = unopened.get(id);
    hunk = id;
    if (!change) return;
    unopened.delete(id);
    const blocks = blocksOf.get(id) ?? [];
    rows.push({ type: "header", hunk, change, blocks });
    if (change.kind !== "lines" || blocks.length === 0) rows.push({ type: "card", hunk, change });
  };
  const line = (old: number | null, now: number | null, block: Block | null): void => {
    if (rows.length < MAX_ROWS) rows.push({ type: "line", hunk, old, new: now, block });
    else if (rows.at(-1)?.type !== "cut") rows.push({ type: "cut", hunk });
  };

  let at = 0;
  let shift = 0;
  const unchanged = (end: number): void => {
    for (; at < end; at++) line(at, at + shift, null);
  };
  const foldUpTo = (end: number): void => {
    for (const span of folds([at, end], layout.unfolded)) {
      unchanged(span[0]);
      rows.push({ type: "gap", hunk, span, first: at === 0, last: span[1] === sides.old.length });
      at = span[1];
    }
    unchanged(end);
  };

  for (const [id, blocks] of blocksOf) if (blocks.length === 0) open(id);
  for (const [index, block] of diff.blocks.entries()) {
    if (index === 0 && unopened.get(block.hunk)?.kind === "whole") open(block.hunk);
    foldUpTo(Math.max(at, block.old_index - layout.context));
    open(block.hunk);
    unchanged(block.old_index);

    const { old_index, old_lines, new_index, new_lines } = block;
    if (layout.split) {
      for (let n = 0; n < Math.max(old_lines, new_lines); n++) {
        line(n < old_lines ? old_index + n : null, n < new_lines ? new_index + n : null, block);
      }
    } else {
      for (let n = 0; n < old_lines; n++) line(old_index + n, null, block);
      for (let n = 0; n < new_lines; n++) line(null, new_index + n, block);
    }
    at = old_index + old_lines;
    shift = new_index + new_lines - at;

    // Close neighbours share the lines between them.
    const next = diff.blocks[index + 1];
    const room = next ? Math.floor((next.old_index - at) / 2) : sides.old.length - at;
    unchanged(at + Math.min(layout.context, room));
  }
  if (diff.blocks.length > 0) foldUpTo(sides.old.length);
  return rows;
}

/** The parts of `span` that stay folded. */
function folds([start, end]: Span, unfolded: Span[]): Span[] {
  const found: Span[] = [];
  let at = start;
  for (const [from, to] of [...unfolded.toSorted((a, b) => a[0] - b[0]), [end, end] as Span]) {
    if (Math.min(from, end) - at >= MIN_GAP) found.push([at, Math.min(from, end)]);
    at = Math.max(at, to);
  }
  return found;
}

/** The whole file as it is now, or as it was if it is gone. New lines carry their block. */
export function textRows(diff: FileDiff, sides: Sides): Row[] {
  const gone = diff.new.type !== "text";
  const length = (gone ? sides.old : sides.new).length;
  const rows = Array.from({ length: Math.min(length, MAX_ROWS) }, (_, index): Row => ({
    type: "line",
    hunk: null,
    old: gone ? index : null,
    new: gone ? null : index,
    block: null,
  }));
  for (const block of gone || diff.old.type !== "text" ? [] : diff.blocks) {
    // A deletion is marked on no line, but the line after it is where the reader is taken.
    for (const row of rows.slice(block.new_index, block.new_index + Math.max(1, block.new_lines))) {
      row.hunk = block.hunk;
      if (row.type === "line" && block.new_lines > 0) row.block = block;
    }
  }
  return length > MAX_ROWS ? [...rows, { type: "cut", hunk: null }] : rows;
}

export function keyOf(row: Row): string {
  switch (row.type) {
    case "line":
      return `${String(row.old)}:${String(row.new)}`;
    case "gap":
      return `gap:${String(row.span[0])}`;
    default:
      return `${row.type}:${String(row.hunk)}`;
  }
}

/** What a row reads as, which is how it is recognised after the file has changed. */
export function contentOf(row: Row, sides: Sides): string | null {
  if (row.type === "header") return `@${row.change.id}`;
  if (row.type !== "line") return null;
  return row.new === null ? `-${sides.old.text(row.old ?? 0)}` : ` ${sides.new.text(row.new)}`;
}

/** Whether the row is part of what changed, rather than of its surroundings. */
export function showsChange(row: Row): boolean {
  return row.type === "card" || (row.type === "line" && row.block !== null);
}

/** One change alone, with no folds, to stand above a view that does not show changes. */
export function excerptRows(diff: FileDiff, sides: Sides, hunk: HunkId | null): Row[] {
  // That view is itself the whole of an added file.
  const added = diff.old.type === "absent";
  return diffRows(diff, sides, { split: false, context: 1, unfolded: [] }).filter(
    (row) => row.hunk === hunk && row.type !== "gap" && !(added && row.type === "line"),
  );
}
