import type { PagedColumn, RowSort } from "../../host";
import { showText } from "../../shared/text";

/** The code font's advance, rounded up. */
const CHARACTER = 7.25;
const PADDING = 24;
const LONGEST_NAME = 48;
export const NARROWEST = 40;

export function widthOf(characters: number): number {
  return Math.ceil(characters * CHARACTER) + PADDING;
}

export function nameOf(column: PagedColumn | undefined, index: number): string {
  return showText(column?.name ?? letters(index));
}

/** The name leaves room for the arrow of a sort. */
export function fittedWidth(column: PagedColumn | undefined, index: number): number {
  return widthOf(Math.max(column?.width ?? 0, Math.min(LONGEST_NAME, nameOf(column, index).length) + 3));
}

/** Up, then down, then the file's own order. */
export function nextSort(sort: RowSort | null, column: number): RowSort | null {
  if (sort?.column !== column) return { column, descending: false };
  return sort.descending ? null : { column, descending: true };
}

/** As a spreadsheet names its columns: A, B, … AA. */
function letters(index: number): string {
  return (index >= 26 ? letters(Math.floor(index / 26) - 1) : "") + String.fromCharCode(65 + (index % 26));
}
