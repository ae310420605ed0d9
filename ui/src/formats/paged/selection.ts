import type { KeyboardEvent } from "react";
import { copyText } from "../../data";
import type { PageRow } from "../../host";
import { clamp, toast, toastError } from "../../shared";
import { asksToCopy } from "../parts/copy";
import { rowAfter } from "../parts/cursor";
import type { Cell, Reader } from "./Reader";

export interface Area {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

export function areaOf(cursor: Cell | null, anchor: Cell | null): Area | null {
  if (!cursor) return null;
  const { position, column } = anchor ?? cursor;
  return {
    top: Math.min(position, cursor.position),
    bottom: Math.max(position, cursor.position),
    left: Math.min(column, cursor.column),
    right: Math.max(column, cursor.column),
  };
}

/** One cell or any lines as they are; several cells as a spreadsheet would paste them. */
function asText(rows: string[][], isTable: boolean): string {
  const plain = !isTable || (rows.length === 1 && rows[0]?.length === 1);
  const written = (cell: string): string =>
    plain || !/["\t\r\n]/.test(cell) ? cell : `"${cell.replaceAll('"', '""')}"`;
  return rows.map((cells) => cells.map(written).join("\t")).join("\n");
}

export function copySelection(reader: Reader): void {
  const { cursor, anchor, page } = reader.state;
  const area = areaOf(cursor, anchor);
  if (!area || !page) return;
  const count = area.bottom - area.top + 1;
  const selected = ({ cells }: PageRow): string[] => cells.slice(area.left, area.right + 1);
  const write = (rows: PageRow[]): void => copyText(asText(rows.map(selected), reader.isTable));
  const held = area.top < page.first ? [] : page.rows.slice(area.top - page.first, area.bottom + 1 - page.first);
  if (held.length === count && !held.some(({ clipped }) => clipped)) write(held);
  else reader.whole(area.top, count).then(write, toastError);
}

/** Moves, selects and copies. Says whether the key was one of those. */
export function handleSelectionKey(event: KeyboardEvent, reader: Reader, columns: number): boolean {
  const { cursor, extent } = reader.state;
  const { first, count } = reader.viewport.store.getState();
  if (extent === 0 || event.altKey) return false;
  if (asksToCopy(event)) {
    if (cursor) copySelection(reader);
    else toast(`Nothing is selected. Click a ${reader.isTable ? "cell" : "line"} first.`);
    return true;
  }
  if (event.key === "a" && (event.ctrlKey || event.metaKey)) {
    const corners = { anchor: { position: extent - 1, column: columns - 1 }, cursor: { position: 0, column: 0 } };
    reader.store.setState(corners);
    return true;
  }
  const sideways = reader.isTable ? Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft") : 0;
  const from = cursor?.position ?? first - Number(event.key === "ArrowDown");
  const position = sideways ? from : rowAfter(event.key, from, extent, count - 2);
  if (position === undefined) return false;
  const column = clamp(cursor ? cursor.column + sideways : 0, 0, columns - 1);
  reader.point({ position, column }, event.shiftKey);
  return true;
}
