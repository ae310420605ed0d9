import type { TablePreview } from "../../engine";

export interface Column {
  name: string;
  /** In characters. */
  width: number;
  type: "number" | "date" | "text";
  /** What a cell sorts by. NaN for one that is not of the column's type. */
  valueOf: (cell: string) => number;
}

export interface Sort {
  column: number;
  descending: boolean;
}

const MAX_WIDTH = 48;
/** A column's type and width are judged on about this many cells, spread over the table. */
const SAMPLE = 1_000;
const MISSING = /^(|-|n\/?a|nan|null|none)$/i;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\uff01-\uff60]/gu;
const collator = new Intl.Collator(undefined, { numeric: true });

export function describeColumns({ header, rows, delimiter }: TablePreview): Column[] {
  const count = rows.reduce((most, row) => Math.max(most, row.length), header?.length ?? 0);
  const stride = Math.ceil(rows.length / SAMPLE);
  const sample = rows.filter((_, index) => index % stride === 0 || index === rows.length - 1);
  return Array.from({ length: count }, (_, index) => {
    const name = header?.[index] ?? letters(index);
    const cells = sample.map((row) => row[index] ?? "");
    // The name leaves room for the arrow of a sort.
    const width = cells.reduce((most, cell) => Math.max(most, widthOf(cell)), widthOf(name) + 3);
    return { name, width: Math.min(MAX_WIDTH, width), ...typeOf(cells, delimiter) };
  });
}

/** Row numbers in sorted order. Equal rows keep the file's order, and empty cells come last either way. */
export function sortRows(rows: string[][], columns: Column[], sort: Sort | null): number[] {
  const column = sort && columns[sort.column];
  if (!column) return rows.map((_, index) => index);
  const keyed = rows.map((row, index) => {
    const text = row[sort.column]?.trim() ?? "";
    const value = column.valueOf(text);
    return { index, text, value, rank: text === "" ? 2 : Number(Number.isNaN(value)) };
  });
  const sign = sort.descending ? -1 : 1;
  keyed.sort((a, b) => {
    if (a.rank !== b.rank) return a.rank - b.rank;
    // Long ids are equal as floating-point numbers, but not as digits.
    const exact = a.rank === 0 && (a.value !== b.value || Math.abs(a.value) <= Number.MAX_SAFE_INTEGER);
    return sign * (exact ? a.value - b.value : collator.compare(a.text, b.text) * (a.value < 0 ? -1 : 1));
  });
  return keyed.map(({ index }) => index);
}

/** The reading that fits the most cells, if it fits nine in ten. */
function typeOf(cells: string[], delimiter: string): Pick<Column, "type" | "valueOf"> {
  const present = cells.map((cell) => cell.trim()).filter((cell) => !MISSING.test(cell));
  const fits = (read: (cell: string) => number): number => present.filter((cell) => !Number.isNaN(read(cell))).length;
  const enough = Math.max(1, present.length * 0.9);

  // Where both fit, as for "1,234", semicolons speak for a decimal comma.
  const [usual, other] = delimiter === ";" ? [withComma, withPoint] : [withPoint, withComma];
  const [asUsual, asOther] = [fits(usual), fits(other)];
  if (Math.max(asUsual, asOther) >= enough) return { type: "number", valueOf: asOther > asUsual ? other : usual };

  // Dates that read both ways, such as 01/02/2026 alone, stay text.
  const [asDayFirst, asMonthFirst] = [fits(dayFirst), fits(monthFirst)];
  if (asDayFirst !== asMonthFirst && Math.max(asDayFirst, asMonthFirst) >= enough) {
    return { type: "date", valueOf: asDayFirst > asMonthFirst ? dayFirst : monthFirst };
  }
  return fits(isoDate) >= enough ? { type: "date", valueOf: isoDate } : { type: "text", valueOf: () => NaN };
}

function withPoint(cell: string): number {
  const bare = cell
    .replace(/[\p{Sc}%\s'’]/gu, "")
    .replace(/^\((.*)\)$/, "-$1")
    .replace("−", "-");
  const isNumber = /^[+-]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(bare);
  return isNumber ? Number(bare.replaceAll(",", "")) : NaN;
}

function withComma(cell: string): number {
  return withPoint(cell.replace(/[.,]/g, (mark) => (mark === "." ? "," : ".")));
}

function isoDate(cell: string): number {
  return /^\d{4}-\d\d-\d\d([T ]|$)/.test(cell) ? Date.parse(cell.replace(" ", "T")) : NaN;
}

function dayFirst(cell: string): number {
  const [, day, month, year, time] = /^(\d\d?)[./-](\d\d?)[./-](\d{4})( .*)?$/.exec(cell) ?? [];
  return dateOf(year, month, day, time);
}

/** Nobody who puts the month first writes dots. */
function monthFirst(cell: string): number {
  const [, month, day, year, time] = /^(\d\d?)[/-](\d\d?)[/-](\d{4})( .*)?$/.exec(cell) ?? [];
  return dateOf(year, month, day, time);
}

function dateOf(year?: string, month?: string, day?: string, time: string = ""): number {
  return Number(month) <= 12 ? Date.parse(`${year}/${month}/${day}${time}`) : NaN;
}

function widthOf(cell: string): number {
  return cell.length >= MAX_WIDTH ? MAX_WIDTH : cell.length + (cell.match(WIDE)?.length ?? 0);
}

/** As a spreadsheet names its columns: A, B, … AA. */
function letters(index: number): string {
  return (index >= 26 ? letters(Math.floor(index / 26) - 1) : "") + String.fromCharCode(65 + (index % 26));
}
