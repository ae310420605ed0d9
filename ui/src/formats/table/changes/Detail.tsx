import type { ReactElement, ReactNode } from "react";
import type { Versions } from "../../../host";
import { showLines, showText } from "../../../shared/text";
import { HEADER, rowAt } from "./cursor";
import { DecisionButtons } from "./DecisionButtons";
import { describeColumn } from "./describe";
import styles from "./TableChanges.module.css";
import type { Grid } from "./useGrid";

interface Props {
  grid: Grid;
  versions: Versions;
  /** Whether the current row's buttons stand here. */
  decides: boolean;
}

/** The current cell in full, since a column may be too narrow to show where it changed. */
export function Detail({ grid, versions, decides }: Props): ReactElement {
  const { table, cursor } = grid;
  const row = rowAt(table, cursor.position);
  const index = cursor.column ?? (row?.changes.length === 1 ? row.changes[0]?.column : undefined) ?? -1;
  const column = table.columns[index];
  const old = row?.changes.find((change) => change.column === index)?.old;
  const text = row?.cells[index] ?? "";
  return (
    <div className={styles.detail} role="status" aria-label="Current cell">
      {column && cursor.position === HEADER && (
        <>
          <span className={styles.place}>{showText(`${column.name} · ${describeColumn(column)}`)}</span>
          <DecisionButtons grid={grid} at={cursor} versions={versions} />
        </>
      )}
      {column && row && (
        <>
          <span className={styles.place}>{showText(`${row.name} · ${column.name}`)}</span>
          <code>{old === undefined ? showLines(text) : marked(old, text)}</code>
        </>
      )}
      {!column && <span className={styles.place}>← → pick one cell. ↑ above the first row picks its column.</span>}
      {row && decides && <DecisionButtons grid={grid} at={cursor} versions={versions} />}
    </div>
  );
}

/** Marks only the words between those that both values start and end with. */
function marked(old: string, text: string): ReactNode {
  const [was, is] = [old.split(/(\s+)/), text.split(/(\s+)/)];
  const shortest = Math.min(was.length, is.length);
  let [start, end] = [0, 0];
  while (start < shortest && was[start] === is[start]) start++;
  while (start + end < shortest && was.at(-1 - end) === is.at(-1 - end)) end++;
  const part = (words: string[], from: number, to?: number): string => showLines(words.slice(from, to).join(""));
  const [gone, come] = [part(was, start, was.length - end), part(is, start, is.length - end)];
  return (
    <>
      {part(is, 0, start)}
      {gone && <del>{gone}</del>}
      {come && <ins>{come}</ins>}
      {part(is, is.length - end)}
    </>
  );
}
