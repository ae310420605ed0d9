import type { ComparedColumn, ComparedRow, TableChanges } from "../../../host";

/** The position of the header. Facts stand above it, at −2 and lower. */
export const HEADER = -1;

export interface Cursor {
  /** Among the rows that are shown. */
  position: number;
  /** Null for the whole row. */
  column: number | null;
}

/** What A and R would decide. */
export interface Target {
  noun: "cell" | "row" | "column" | "change";
  ids: string[];
}

export function rowAt({ rows, first }: TableChanges, position: number): ComparedRow | undefined {
  return rows[position - first];
}

export function factPosition({ facts }: TableChanges, index: number): number {
  return HEADER - facts.length + index;
}

export function idsOfRow({ id, changes }: ComparedRow): string[] {
  return id === null ? changes.map((change) => change.id) : [id];
}

/** A renamed column's name is decided apart from its cells. */
function idsOfColumn({ id, cells_id }: ComparedColumn): string[] {
  return [id ?? cells_id ?? []].flat();
}

export function targetAt(table: TableChanges, { position, column }: Cursor): Target {
  if (position < HEADER) return { noun: "change", ids: [table.facts.at(position - HEADER)?.id ?? []].flat() };
  if (position === HEADER) {
    const heading = table.columns[column ?? 0];
    return { noun: "column", ids: heading ? idsOfColumn(heading) : [] };
  }
  const row = rowAt(table, position);
  const cell = row?.changes.find((change) => change.column === column);
  return cell ? { noun: "cell", ids: [cell.id] } : { noun: "row", ids: row ? idsOfRow(row) : [] };
}

/** Where J and K stop, as far as this page shows. */
export function stopsOf(table: TableChanges): Cursor[] {
  const rows = table.rows.flatMap(({ kind }, index) => (kind ? [table.first + index] : []));
  return [
    ...table.facts.map((_, index) => ({ position: factPosition(table, index), column: null })),
    ...table.columns.flatMap(({ id }, column) => (id ? [{ position: HEADER, column }] : [])),
    ...[table.previous ?? [], rows, table.next ?? []].flat().map((position) => ({ position, column: null })),
  ];
}

/** While only changed rows are shown, the last of them is known even if it is on another page. */
export function lastStop(table: TableChanges): Cursor | undefined {
  return table.shows_unchanged || table.total === 0
    ? stopsOf(table).at(-1)
    : { position: table.total - 1, column: null };
}

export function stopAfter(table: TableChanges, from: Cursor, by: 1 | -1): Cursor | undefined {
  const distance = ({ position, column }: Cursor): number =>
    position === HEADER && from.position === HEADER ? (column ?? 0) - (from.column ?? 0) : position - from.position;
  const beyond = stopsOf(table).filter((stop) => distance(stop) * by > 0);
  return beyond.at(by > 0 ? 0 : -1);
}

/** Where to go on from a decision: the row's other cells first. */
export function afterDeciding(table: TableChanges, from: Cursor, decided: ReadonlySet<string>): Cursor {
  const cells = rowAt(table, from.position)?.changes.filter(({ id }) => !decided.has(id)) ?? [];
  const cell = cells.find(({ column }) => column > (from.column ?? 0)) ?? cells[0];
  if (cell) return { ...from, column: cell.column };
  for (const by of [1, -1] as const) {
    for (let stop = stopAfter(table, from, by); stop; stop = stopAfter(table, stop, by)) {
      const { ids } = targetAt(table, stop);
      if (ids.length === 0 || ids.some((id) => !decided.has(id))) return stop;
    }
  }
  return from;
}

/** The cursor stays with its change while others come and go. */
export function follow(was: TableChanges, table: TableChanges, cursor: Cursor): Cursor {
  const { ids } = targetAt(was, cursor);
  const holds = (stop: Cursor): boolean => {
    const { ids: held } = targetAt(table, stop);
    return ids.some((id) => held.includes(id));
  };
  if (holds(cursor)) return cursor;
  const same = stopsOf(table).find(holds);
  if (same) return cursor.position < 0 ? same : { ...cursor, position: same.position };
  if (cursor.position < 0 && ids.length > 0) return stopsOf(table)[0] ?? cursor;
  return { ...cursor, position: Math.min(cursor.position, table.total - 1) };
}
