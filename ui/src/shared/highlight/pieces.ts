import type { Token } from "./tokenize";
import type { Span } from "../wordMarks";

/** A run of one line that is drawn in one way. */
export type Piece = { type: "text"; tokens: Token[]; marked: boolean } | { type: "folded"; length: number };

/** Longer lines fold, so that a change in a minified file is seen without scrolling through the rest. */
export const LONG_LINE = 2_000;
/** What a folded line keeps at each end of an unchanged run, and of a changed one. */
const KEPT = { plain: 60, marked: 600 };

/** Cuts a line at its marks. `tokens` may be missing, or run on into the line's ending. */
export function piecesOf(text: string, tokens: Token[] | undefined, marks: Span[], unfolded: boolean): Piece[] {
  const pieces: Piece[] = [];
  const draw = (start: number, end: number, marked: boolean): void => {
    if (end <= start) return;
    const cut = tokens ? slice(tokens, start, end) : [{ text: text.slice(start, end), kind: null }];
    pieces.push({ type: "text", tokens: cut, marked });
  };
  const add = (start: number, end: number, marked: boolean): void => {
    const kept = marked || marks.length === 0 ? KEPT.marked : KEPT.plain;
    if (unfolded || text.length <= LONG_LINE || end - start <= 3 * kept) {
      draw(start, end, marked);
      return;
    }
    const [from, to] = [boundary(text, start + kept), boundary(text, end - kept)];
    draw(start, from, marked);
    pieces.push({ type: "folded", length: to - from });
    draw(to, end, marked);
  };

  let at = 0;
  for (const [start, end] of marks) {
    add(at, start, false);
    add(start, end, true);
    at = end;
  }
  add(at, text.length, false);
  return pieces;
}

/** Steps out of the middle of a surrogate pair. */
function boundary(text: string, offset: number): number {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset + 1 : offset;
}

function slice(tokens: Token[], start: number, end: number): Token[] {
  const cut: Token[] = [];
  let at = 0;
  for (const { text, kind } of tokens) {
    const part = text.slice(Math.max(0, start - at), Math.max(0, end - at));
    if (part) cut.push({ text: part, kind });
    at += text.length;
  }
  return cut;
}

/** Controls, and characters that take no room or reorder their neighbours: code could hide behind them. */
export const HIDDEN = /((?!\t)[\p{Cc}\u00AD\u200B\u2028-\u202E\u2060\u2066-\u2069\uFEFF\u{E0001}])/u;

export function nameOfHidden(character: string): string {
  const names: Record<string, string> = { "\r": "CR", "\x1B": "ESC", "\uFEFF": "BOM" };
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return names[character] ?? `U+${code}`;
}
