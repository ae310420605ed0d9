import { diffArrays } from "diff";

/** From the first offset up to, and not including, the second. */
export type Span = [number, number];

export interface Marks {
  old: Span[];
  new: Span[];
}

/** In words. Past it, everything between the first and last difference is one mark. */
const MAX_EDITS = 100;
export const MAX_COMPARED_LENGTH = 10_000;

/** The words that differ between two texts. */
export function wordMarks(before: string, after: string): Marks {
  const [oldWords, newWords] = [splitWords(before), splitWords(after)];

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

/** Scripts that are written without spaces are compared character by character. */
export function splitWords(text: string): string[] {
  return text.match(/(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_]){1,200}|[ \t]+|[^]/gu) ?? [];
}
