import type { Block, EditInMove, FileDiff, Hunk, PackageChange } from "../../../host";
import { clamp } from "../../../shared";
import type { Span } from "../../../shared/wordMarks";
import type { Sides } from "./lines";
import { isFolded, plainPlan, type Part, type Plan, type Stop } from "./plan";

/** What the diff draws, top to bottom. `stop` is the key of the stop that the row is part of. */
export type Row = { stop: string | null } & (
  | { type: "header"; of: Stop }
  /** Describes a change that lines alone do not show. */
  | { type: "card"; change: Hunk }
  /** Folded unchanged lines, by their place in the old text. `next` is the new text's line after them. */
  | { type: "gap"; span: Span; next: number; first: boolean; last: boolean }
  /** Stands for these parts or, when open, above them. */
  | { type: "fold"; of: Stop; parts: Part[]; isOpen: boolean }
  | { type: "package"; change: PackageChange; at: number }
  /**
   * Indexes of lines. With a block they are changed, and in a unified diff only one is set. With `edit`, the old line
   * is in the file that the code moved from. One that `isMoved` is there as context.
   */
  | { type: "line"; old: number | null; new: number | null; block: Block | null; edit?: EditInMove; isMoved?: boolean }
  /** Stands where the lines that are being edited were. */
  | { type: "editor" }
  /** Stands for the rows past the limit. */
  | { type: "cut" }
);

export type LinesRow = Extract<Row, { type: "line" }>;

export interface Layout {
  split: boolean;
  /** Unchanged lines on each side of a change. */
  context: number;
  /** Further unchanged lines that the reader has unfolded, by their place in the old text. */
  unfolded: Span[];
  plan?: Plan;
  isOpen?: (fold: Stop) => boolean;
  /** Whether a stop needs a row above it. `isFirst` if nothing else is there. */
  hasHeader?: (stop: Stop, isFirst: boolean) => boolean;
  /** What a lock file's fold stands for. */
  packages?: PackageChange[];
}

/** Keeps the list well under the tallest element that WebKit lays out. */
export const MAX_ROWS = 500_000;
/** In pixels, until a row has been measured. */
// prettier-ignore
export const HEIGHTS: Record<Row["type"], number> = { header: 26, card: 26, gap: 24, fold: 26, package: 20, line: 20, editor: 200, cut: 40 };
/** A fold takes about as much room as this many lines. */
const MIN_GAP = 3;
/** Moved lines that show on each side of an edit among them. */
const MOVED_CONTEXT = 2;

export function diffRows(diff: FileDiff, sides: Sides, layout: Layout): Row[] {
  const { plan: { parts, stops } = plainPlan(diff), isOpen = () => true, context } = layout;
  const rows: Row[] = [];
  let packages = layout.packages ?? [];
  /** The closed folds since the last row. */
  const closed = new Map<Stop, Part[]>();
  const fold = (of: Stop, parts: Part[], isOpen: boolean): void => {
    rows.push({ type: "fold", stop: of.key, of, parts, isOpen });
    if (of.label?.type !== "fold" || of.label.group.kind !== "generated") return;
    for (const [at, change] of packages.entries()) rows.push({ type: "package", stop: of.key, change, at });
    packages = [];
  };
  const flush = (): void => {
    for (const [stop, parts] of closed) fold(stop, parts, false);
    closed.clear();
  };
  const add = (row: Row): void => {
    if (closed.size > 0) flush();
    if (rows.length < MAX_ROWS) rows.push(row);
    else if (rows.at(-1)?.type !== "cut") rows.push({ type: "cut", stop: null });
  };
  const lines = (block: Block, stop: string | null, more?: Partial<LinesRow>): void => {
    const { old_index, old_lines, new_index, new_lines } = block;
    const line = (old: number | null, now: number | null): void =>
      add({ type: "line", stop, old, new: now, block, ...more });
    if (layout.split) {
      for (let n = 0; n < Math.max(old_lines, new_lines); n++) {
        line(n < old_lines ? old_index + n : null, n < new_lines ? new_index + n : null);
      }
    } else {
      for (let n = 0; n < old_lines; n++) line(old_index + n, null);
      for (let n = 0; n < new_lines; n++) line(null, new_index + n);
    }
  };

  const isClosed = (part: Part | undefined): boolean => part !== undefined && isFolded(part.stop) && !isOpen(part.stop);
  const unfolded = layout.unfolded.toSorted((a, b) => a[0] - b[0]);
  const between = (before: Part | undefined, after: Part | undefined): void => {
    const start = before ? before.old_index + before.old_lines : 0;
    const shift = before ? before.new_index + before.new_lines - start : 0;
    const end = after ? after.old_index : sides.old.length;
    const from = before && !isClosed(before) ? start + context : start;
    const to = after && !isClosed(after) ? end - context : end;
    const stop = before?.stop === after?.stop && !isClosed(before) ? (before?.stop.key ?? null) : null;
    let at = start;
    const show = (upTo: number): void => {
      for (; at < upTo; at++) add({ type: "line", stop, old: at, new: at + shift, block: null });
    };
    for (const span of hiddenIn([from, to], unfolded)) {
      const beside = [span[0] === start && before, span[1] === end && after].filter((part) => part && isClosed(part));
      const isShort = span[1] - span[0] < MIN_GAP;
      if (isShort && beside.length === 0) continue;
      show(span[0]);
      at = span[1];
      // Scattered places take the lines between them into their row. A move keeps its surroundings apart.
      if (isShort || (span[1] === end && beside.some((part) => part && isScattered(part)))) continue;
      add({ type: "gap", stop: null, span, next: at + shift, first: span[0] === 0, last: at === sides.old.length });
    }
    show(end);
  };
  const head = (of: Stop): void => {
    flush();
    const [change] = of.hunks;
    const hasCard = change && of.type === "changes" && (change.kind !== "lines" || of.parts.length === 0);
    if (layout.hasHeader?.(of, rows.length === 0 && !hasCard)) add({ type: "header", stop: of.key, of });
    if (hasCard) add({ type: "card", stop: of.key, change });
  };

  for (const stop of stops) if (stop.parts.length === 0) head(stop);
  for (const [index, part] of parts.entries()) {
    const [before, after, { stop }] = [parts[index - 1], parts[index + 1], part];
    const isWhole = index === 0 && stop.type === "changes" && stop.hunks[0]?.kind === "whole";
    if (isWhole) head(stop);
    between(before, part);
    if (isClosed(part)) {
      const [lead, rest, tail] = aroundEdits(before, part, after);
      lines(lead, null, { block: null, isMoved: true });
      if (closed.has(stop)) closed.get(stop)?.push(rest);
      else if (rest.old_lines + rest.new_lines > 0) closed.set(stop, [rest]);
      lines(tail, null, { block: null, isMoved: true });
      continue;
    }
    if (isFolded(stop) && before?.stop !== stop) {
      flush();
      fold(stop, stop.parts.slice(stop.parts.indexOf(part)), true);
    } else if (stop.parts[0] === part && !isWhole) head(stop);
    if (part.label?.type !== "edit") lines(part, stop.key);
    else {
      const { edit } = part.label;
      const old_lines = stop.parts[0] === part ? edit.old.lines : 0;
      lines({ ...part, old_index: edit.old.start - 1, old_lines }, stop.key, { edit });
    }
  }
  if (parts.length > 0) between(parts.at(-1), undefined);
  flush();
  return rows;
}

function isScattered({ label }: Part): boolean {
  return label?.type === "fold" && label.group.kind !== "moved";
}

/**
 * Takes the ends off moved lines that have an edit beside them. A few lines show whole, since a fold would be as tall,
 * unless the keys stop at that fold.
 */
function aroundEdits(before: Part | undefined, part: Part, after: Part | undefined): [Block, Part, Block] {
  const { new_index, new_lines } = part;
  const room = part.old_lines === 0 && !isScattered(part) ? new_lines - 1 : -1;
  const follows = before?.stop.type === "edit" && before.new_index + before.new_lines === new_index;
  const leads = after?.stop.type === "edit" && after.new_index === new_index + new_lines;
  const isFew = room >= 0 && new_lines < (Number(follows) + Number(leads)) * MOVED_CONTEXT + MIN_GAP;
  const isWhole = isFew && (follows || leads) && part.stop.isPassed && part.stop.type === "fold";
  const tail = isWhole ? new_lines : leads ? clamp(room, 0, MOVED_CONTEXT) : 0;
  const lead = follows ? clamp(room - tail, 0, MOVED_CONTEXT) : 0;
  return [
    { ...part, old_lines: 0, new_lines: lead },
    { ...part, new_index: new_index + lead, new_lines: new_lines - lead - tail },
    { ...part, old_lines: 0, new_index: new_index + new_lines - tail, new_lines: tail },
  ];
}

/** What is left of `span` without the `unfolded` ones, which are in order. */
function hiddenIn([start, end]: Span, unfolded: Span[]): Span[] {
  const found: Span[] = [];
  let at = start;
  for (const [from, to] of [...unfolded, [end, end] as Span]) {
    if (Math.min(from, end) > at) found.push([at, Math.min(from, end)]);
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
    stop: null,
    old: gone ? index : null,
    new: gone ? null : index,
    block: null,
  }));
  for (const block of gone || diff.old.type !== "text" ? [] : diff.blocks) {
    // A deletion is marked on no line, but the line after it is where the reader is taken.
    for (const row of rows.slice(block.new_index, block.new_index + Math.max(1, block.new_lines))) {
      row.stop = block.hunk;
      if (row.type === "line" && block.new_lines > 0) row.block = block;
    }
  }
  return length > MAX_ROWS ? [...rows, { type: "cut", stop: null }] : rows;
}

/** Puts the editor in the place of these lines of the new text. */
export function withEditor(rows: Row[], [start, end]: Span): Row[] {
  const isEdited = (row: Row): boolean => row.type === "line" && row.new !== null && row.new >= start && row.new < end;
  const last = rows.findLastIndex(isEdited);
  const editor: Row = { type: "editor", stop: null };
  if (last < 0) return [...rows, editor];
  return rows.flatMap((row, index) => (index === last ? [editor] : isEdited(row) ? [] : [row]));
}

/** The line of this file's own side that a row shows, counted from 0. */
export function indexOn(side: keyof Sides, row: LinesRow): number | null {
  return side === "old" && row.edit ? null : row[side];
}

export function keyOf(row: Row): string {
  switch (row.type) {
    case "line":
      return `${row.edit?.id ?? ""}${String(row.old)}:${String(row.new)}`;
    case "gap":
      return `gap:${String(row.span[0])}`;
    case "fold":
      return `fold:${String(row.parts[0]?.old_index)}:${String(row.parts[0]?.new_index)}`;
    case "package":
      return `package:${String(row.at)}`;
    default:
      return `${row.type}:${String(row.stop)}`;
  }
}

/** What a row reads as, which is how it is recognised after the file has changed. */
export function contentOf(row: Row, sides: Sides): string | null {
  if (row.type === "fold") return `@${row.stop}`;
  if (row.type !== "line" || (row.edit && row.new === null)) return null;
  return row.new === null ? `-${sides.old.text(row.old ?? 0)}` : ` ${sides.new.text(row.new)}`;
}

/** Whether the row is part of what changed, rather than of its surroundings. */
export function showsChange(row: Row): boolean {
  return row.type === "line" ? row.block !== null : ["card", "fold", "package"].includes(row.type);
}

/** One change alone, with no folds, to stand above a view that does not show changes. */
export function excerptRows(diff: FileDiff, sides: Sides, hunk: string | null): Row[] {
  const rows = diffRows(diff, sides, { split: false, context: 1, unfolded: [] });
  const isIts = (row: Row | undefined): boolean => row?.stop === hunk && row.type === "line";
  // That view is itself the whole of an added file.
  if (diff.old.type === "absent") return rows.filter((row) => row.stop === hunk && row.type === "card");
  return rows.filter(
    (row, at) =>
      row.stop === hunk || (row.type === "line" && !row.block && (isIts(rows[at - 1]) || isIts(rows[at + 1]))),
  );
}
