import type { TreeChange, TreeChanges } from "../../../host";

/** The reader's place among the changes. One on a page that has not arrived has only its row. */
export interface Cursor {
  row: number;
  change?: TreeChange;
}

/** The changes that have a row on this page. */
function changesOn({ rows }: TreeChanges): TreeChange[] {
  return rows.flatMap(({ change }, at) => (change && change.id !== rows[at - 1]?.change?.id ? [change] : []));
}

/** The nearest change that starts after a row, or before it. */
export function step(page: TreeChanges, from: number, by: 1 | -1): Cursor | null {
  const changes = changesOn(page);
  const change = by > 0 ? changes.find(({ row }) => row > from) : changes.findLast(({ row }) => row < from);
  const row = change?.row ?? (by > 0 ? page.next : page.previous);
  return row === null ? null : { row, change };
}

/** Where a cursor is on a new page. When its change has gone, the one after takes its place, or else the one before. */
export function cursorOnPage(cursor: Cursor | null, page: TreeChanges): Cursor | null {
  if (!cursor) return step(page, -1, 1);
  const { row, change } = cursor;
  const changes = changesOn(page);
  const same = change && changes.find(({ id }) => id === change.id);
  if (same) return { row: row + same.row - change.row, change: same };

  const isPastEnd = row >= page.total && page.first + page.rows.length === page.total;
  if (!isPastEnd && (row < page.first || row >= page.first + page.rows.length)) return cursor;
  const heir = change ? changes.find(({ number }) => number >= change.number) : page.rows[row - page.first]?.change;
  if (heir) return { row: heir.row, change: heir };
  return step(page, row, 1) ?? step(page, row, -1);
}
