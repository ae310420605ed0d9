import { diffArrays } from "diff";
import type { Block } from "../../engine";
import type { Sides } from "./lines";

/** From the first offset up to, and not including, the second. */
export type Span = [number, number];

export interface Marks {
  old: Span[];
  new: Span[];
}

/** Lines that share less than this are different lines, and marking their words would be noise. */
const MIN_SIMILARITY = 0.45;
/** Blocks with more possible pairs than this are paired by position. */
const MAX_PAIRS = 900;
/** In words. Past it, everything between the first and last difference is one mark. */
const MAX_EDITS = 100;
const MAX_COMPARED_LENGTH = 10_000;

/** Finds the changed words of one block's lines, as each is first drawn. */
export class BlockMarks {
  /** For each side, the other side's line by this side's. Null when they are paired by position. */
  private readonly partners: Record<keyof Sides, Map<number, number>> | null = null;

  constructor(
    private readonly sides: Sides,
    private readonly block: Block,
  ) {
    const pairCount = block.old_lines * block.new_lines;
    if (pairCount === 0 || pairCount > MAX_PAIRS) return;
    const pairs = pairLines(
      sides.old.texts(block.old_index, block.old_lines),
      sides.new.texts(block.new_index, block.new_lines),
    );
    this.partners = { old: new Map(pairs), new: new Map(pairs.map(([a, b]) => [b, a])) };
  }

  of(side: keyof Sides, index: number): Span[] {
    const { block, sides } = this;
    const offset = index - (side === "old" ? block.old_index : block.new_index);
    const partner = this.partners ? this.partners[side].get(offset) : offset;
    if (partner === undefined) return [];
    const [oldOffset, newOffset] = side === "old" ? [offset, partner] : [partner, offset];
    if (oldOffset >= block.old_lines || newOffset >= block.new_lines) return [];

    const before = sides.old.text(block.old_index + oldOffset);
    const after = sides.new.text(block.new_index + newOffset);
    const alike = this.partners ?? similarity(vocabulary(before), vocabulary(after)) >= MIN_SIMILARITY;
    return alike ? wordMarks(before, after)[side] : [];
  }
}

export function wordMarks(before: string, after: string): Marks {
  const [oldWords, newWords] = [words(before), words(after)];

  // Trimming the equal ends first lets one edit in a line of megabytes be found exactly.
  const shorter = Math.min(oldWords.length, newWords.length);
  let head = 0;
  let start = 0;
  while (head < shorter && oldWords[head] === newWords[head]) start += oldWords[head++]?.length ?? 0;
  let tail = 0;
  while (head + tail < shorter && oldWords.at(-1 - tail) === newWords.at(-1 - tail)) tail++;
  const removed = oldWords.slice(head, oldWords.length - tail);
  const added = newWords.slice(head, newWords.length - tail);

  const edits = (removed.length + added.length <= MAX_COMPARED_LENGTH
    ? diffArrays(removed, added, { maxEditLength: MAX_EDITS })
    : undefined) ?? [
    { value: removed, removed: true, added: false },
    { value: added, removed: false, added: true },
  ];

  const marks: Marks = { old: [], new: [] };
  let [oldAt, newAt] = [start, start];
  for (const edit of edits) {
    const { length } = edit.value.join("");
    if (edit.removed) mark(marks.old, before, oldAt, oldAt + length);
    if (edit.added) mark(marks.new, after, newAt, newAt + length);
    if (!edit.added) oldAt += length;
    if (!edit.removed) newAt += length;
  }
  return marks;
}

/** Marks that only a space keeps apart read better as one. */
function mark(spans: Span[], text: string, start: number, end: number): void {
  const last = spans.at(-1);
  if (last && text.slice(last[1], start).trim() === "") last[1] = end;
  else if (end > start) spans.push([start, end]);
}

/** Pairs each old line with the new line most like it, keeping their order. */
function pairLines(before: string[], after: string[]): [number, number][] {
  const candidates = after.map(vocabulary);
  const scored = before.map(vocabulary).flatMap((line, oldOffset) =>
    candidates.map((other, newOffset) => ({
      oldOffset,
      newOffset,
      score: similarity(line, other),
    })),
  );
  const pairs: [number, number][] = [];
  for (const { oldOffset, newOffset, score } of scored.sort((a, b) => b.score - a.score)) {
    if (score < MIN_SIMILARITY) break;
    if (pairs.every(([a, b]) => (a - oldOffset) * (b - newOffset) > 0)) {
      pairs.push([oldOffset, newOffset]);
    }
  }
  return pairs;
}

function similarity(a: Set<string>, b: Set<string>): number {
  if (a.size + b.size === 0) return 1;
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size);
}

function vocabulary(text: string): Set<string> {
  return new Set(words(text.slice(0, MAX_COMPARED_LENGTH)).filter((word) => word.trim()));
}

/** Scripts that are written without spaces are compared character by character. */
function words(text: string): string[] {
  return text.match(/(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_]){1,200}|[ \t]+|[^]/gu) ?? [];
}
