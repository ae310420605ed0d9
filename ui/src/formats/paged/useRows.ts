import { useStore } from "zustand";
import type { Page, PageRow } from "../../host";
import type { Reader } from "./Reader";

export interface PlacedRow {
  position: number;
  top: number;
  /** Missing while it is on its way. */
  row: PageRow | undefined;
  change: "appended" | "first" | undefined;
}

const OVERSCAN = 10;

/** The rows to draw. */
export function useRows(reader: Reader, page: Page): PlacedRow[] {
  const { first, count, shift } = useStore(reader.viewport.store);
  const extent = useStore(reader.store, (state) => state.extent);
  const from = Math.max(0, first - OVERSCAN);
  const length = Math.max(0, Math.min(extent, first + count + OVERSCAN) - from);
  return Array.from({ length }, (_, at) => {
    const position = from + at;
    const row = page.rows[position - page.first];
    return { position, top: reader.viewport.topOf(position, shift), row, change: row && changeOf(row, page) };
  });
}

function changeOf({ index }: PageRow, { change }: Page): PlacedRow["change"] {
  if (!change || index < change.index) return undefined;
  if (change.appended === null) return index === change.index ? "first" : undefined;
  return index < change.index + change.appended ? "appended" : undefined;
}
