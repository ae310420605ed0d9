import type { Anchor } from "../../../data";
import type { ComparedColumn, TableChanges, Verdict, Versions } from "../../../host";
import { count } from "../../../shared";
import { HEADER, rowAt, type Cursor } from "./cursor";

const COLUMN_CHANGES = { added: "new column", deleted: "column’s removal", renamed: "new name", modified: "column" };

export function columnChoices(column: ComparedColumn): { label: string; verdict: Verdict; id: string }[] {
  const { kind, id, changed, cells_id } = column;
  const both = (what: string, id: string): ReturnType<typeof columnChoices> => [
    { label: `Accept the ${what}`, verdict: "accept", id },
    { label: `Revert the ${what}`, verdict: "revert", id },
  ];
  return [
    ...(kind && id ? both(COLUMN_CHANGES[kind], id) : []),
    ...(cells_id ? both(`column’s ${count(changed, "changed cell")}`, cells_id) : []),
  ];
}

export function describeColumn({ kind, old_name, changed }: ComparedColumn): string {
  if (kind === "renamed") return `Renamed from ${old_name}`;
  if (kind) return kind === "added" ? "Added" : "Removed";
  return changed > 0 ? count(changed, "changed cell") : "Unchanged";
}

export function anchorAt(table: TableChanges & { sheet?: string }, cursor: Cursor, versions: Versions): Anchor | null {
  const anchor = anchorInTable(table, cursor, versions);
  return anchor && table.sheet !== undefined ? { ...anchor, place: `${table.sheet}, ${anchor.place}` } : anchor;
}

function anchorInTable(table: TableChanges, { position, column }: Cursor, { session, path }: Versions): Anchor | null {
  const anchor = { session, path, line: null, lines: 1 };
  const heading = table.columns[column ?? -1];
  const fact = position < HEADER && table.facts.at(position - HEADER);
  if (fact) return { ...anchor, place: "the whole table", quote: fact.new ?? fact.text };
  if (position === HEADER && heading) return { ...anchor, place: `column ${heading.name}`, quote: heading.name };
  const row = rowAt(table, position);
  if (!row) return null;
  const place = `${row.kind === "deleted" ? "removed row" : "row"} ${row.name}`;
  return heading
    ? { ...anchor, line: row.line, place: `${place}, column ${heading.name}`, quote: row.cells[column ?? 0] ?? "" }
    : { ...anchor, line: row.line, place, quote: row.cells.join(table.delimiter) };
}
