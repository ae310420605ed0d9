import { useDeferredValue, useMemo, useState, type ReactElement } from "react";
import { showText, type TablePreview } from "../../engine";
import { count } from "../../shared";
import { CopyButton } from "../parts/copy";
import { Frame } from "../parts/Frame";
import { clip, patternOf } from "../parts/Marked";
import parts from "../parts/parts.module.css";
import { describeColumns, sortRows, type Sort } from "./columns";
import { Grid, type Cell } from "./Grid";
import styles from "./Table.module.css";

export function TableView({ table }: { table: TablePreview }): ReactElement {
  const { rows, preamble } = table;
  const [query, setQuery] = useState("");
  const [sort, setSort] = useState<Sort | null>(null);
  const [cursor, setCursor] = useState<Cell | null>(null);
  const filter = useDeferredValue(query);

  const columns = useMemo(() => describeColumns(table), [table]);
  const sorted = useMemo(() => sortRows(rows, columns, sort), [rows, columns, sort]);
  const pattern = useMemo(() => patternOf(filter), [filter]);
  const order = useMemo(
    () => (pattern ? sorted.filter((index) => rows[index]?.some((cell) => pattern.test(cell))) : sorted),
    [rows, sorted, pattern],
  );

  const cycleSort = (column: number): void => {
    if (sort?.column !== column) setSort({ column, descending: false });
    else setSort(sort.descending ? null : { column, descending: true });
  };
  const value = cursor ? rows[cursor.row]?.[cursor.column] : undefined;
  const shown = pattern ? `${order.length.toLocaleString("en")} of ` : "";

  return (
    <Frame
      search={{ label: "Filter rows", value: query, onChange: setQuery }}
      tools={
        <span className={parts.end} role="status">
          {`${shown}${count(rows.length, "row")} · ${count(columns.length, "column")}`}
          {table.header === null && " · no header"}
        </span>
      }
    >
      {preamble.length > 0 && (
        <div className={styles.preamble}>
          {preamble.map((cells, index) => (
            <div key={index}>
              {showText(clip(cells.filter((cell) => cell !== "").join(`${table.delimiter.trim()} `)))}
            </div>
          ))}
        </div>
      )}
      <Grid {...{ rows, columns, order, pattern, sort, cursor }} onSort={cycleSort} onCursor={setCursor} />
      {order.length === 0 && <p className={parts.none}>{pattern ? "No row matches." : "No rows yet."}</p>}
      {cursor && value !== undefined && (
        <div className={parts.footer}>
          <span className={styles.place}>
            {showText(clip(columns[cursor.column]?.name ?? ""))}, row {(cursor.row + 1).toLocaleString("en")}
          </span>
          <output className={styles.value}>{clip(value).split(/\r?\n/).map(showText).join("\n")}</output>
          <CopyButton text={value} label="Copy" />
        </div>
      )}
    </Frame>
  );
}
