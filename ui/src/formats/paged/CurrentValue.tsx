import { Copy } from "lucide-react";
import type { ReactElement } from "react";
import { useStore } from "zustand";
import type { Page } from "../../host";
import { Button, formatNumber } from "../../shared";
import { showLines } from "../../shared/text";
import parts from "../parts/parts.module.css";
import { nameOf } from "./columns";
import styles from "./Paged.module.css";
import type { Reader } from "./Reader";
import { copySelection } from "./selection";

/** A shorter line can be read where it is. */
const LONG_LINE = 120;

/** The cell or long line at the cursor, wrapped. */
export function CurrentValue({ reader, page }: { reader: Reader; page: Page }): ReactElement | null {
  const cursor = useStore(reader.store, (state) => state.cursor);
  const row = cursor && page.rows[cursor.position - page.first];
  if (!cursor || !row) return null;
  const { form } = page;
  const value = row.cells[cursor.column] ?? "";
  if (form.kind !== "table" && value.length <= LONG_LINE) return null;
  const formula = row.formulas.find(([column]) => column === cursor.column)?.[1];
  const number = row.number === null ? "" : formatNumber(row.number);
  return (
    <div className={parts.footer}>
      <span className={styles.place}>
        {form.kind === "table"
          ? `${nameOf(form.columns[cursor.column], cursor.column)}, row ${number}`
          : `Line ${number}`}
      </span>
      <output className={styles.value}>
        {showLines(formula && formula !== value ? `${formula}  →  ${value}` : value)}
      </output>
      <Button variant="quiet" icon={Copy} onClick={() => copySelection(reader)}>
        {row.clipped ? "Copy in full" : "Copy"}
      </Button>
    </div>
  );
}
