import { useVirtualizer, type VirtualItem } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import { useId, useLayoutEffect, useRef, type CSSProperties, type KeyboardEvent, type ReactElement } from "react";
import { showText } from "../../engine";
import { asksToCopy, copy } from "../parts/copy";
import { rowAfter } from "../parts/cursor";
import { Marked, clip } from "../parts/Marked";
import parts from "../parts/parts.module.css";
import type { Column, Sort } from "./columns";
import styles from "./Table.module.css";

/** Counted in the file, whatever the sort and filter. */
export interface Cell {
  row: number;
  column: number;
}

interface Props {
  rows: string[][];
  columns: Column[];
  /** The rows to show, by number. */
  order: number[];
  pattern: RegExp | null;
  sort: Sort | null;
  cursor: Cell | null;
  onSort: (column: number) => void;
  onCursor: (cell: Cell) => void;
}

const ROW_HEIGHT = 28;
/** The code font's advance, rounded up. */
const CHARACTER = 7.25;
const PADDING = 24;
const SORTED_AS = { number: "as numbers", date: "as dates", text: "as text" };

export function Grid({ rows, columns, order, pattern, sort, cursor, onSort, onCursor }: Props): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const cursorId = useId();
  const gutter = widthOf(String(rows.length).length);
  const down = useVirtualizer({
    count: order.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    scrollPaddingEnd: 10,
    overscan: 10,
  });
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => widthOf(columns[index]?.width ?? 0),
    paddingStart: gutter,
    scrollPaddingStart: gutter,
    overscan: 2,
  });
  useLayoutEffect(() => across.measure(), [across, columns]);
  useLayoutEffect(() => scroller.current?.scrollTo({ top: 0 }), [sort, pattern]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== scroller.current || event.altKey || event.shiftKey) return;
    const at = cursor ? order.indexOf(cursor.row) : -1;
    const sideways = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
    const page = Math.floor((scroller.current.clientHeight - ROW_HEIGHT) / ROW_HEIGHT);
    const index = sideways ? Math.max(0, at) : rowAfter(event.key, at, order.length, page);
    const row = order[index ?? -1];
    if (index !== undefined && row !== undefined) {
      const column = Math.max(0, Math.min(columns.length - 1, cursor ? cursor.column + sideways : 0));
      onCursor({ row, column });
      down.scrollToIndex(index);
      across.scrollToIndex(column);
    } else if (cursor && event.key === "Enter") {
      onSort(cursor.column);
    } else if (cursor && asksToCopy(event)) {
      copy(rows[cursor.row]?.[cursor.column] ?? "");
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  };

  const inView = across.getVirtualItems();
  const place = ({ index, start, size }: VirtualItem): CSSProperties => ({
    left: start,
    width: size,
    textAlign: columns[index]?.type === "number" ? "right" : undefined,
  });

  return (
    <div
      ref={scroller}
      data-scroller
      role="grid"
      aria-label="Table"
      aria-rowcount={order.length + 1}
      aria-colcount={columns.length}
      aria-activedescendant={cursor ? cursorId : undefined}
      tabIndex={0}
      className={clsx(parts.scroller, styles.grid)}
      onKeyDown={onKeyDown}
    >
      <div className={parts.rows} style={{ height: down.getTotalSize(), width: across.getTotalSize() }}>
        <div role="row" aria-rowindex={1} className={styles.header} style={{ height: ROW_HEIGHT }}>
          <span className={styles.gutter} style={{ width: gutter }} />
          {inView.map((item) => {
            const { name, type } = columns[item.index] ?? { name: "", type: "text" };
            const direction = sort?.column === item.index ? (sort.descending ? "descending" : "ascending") : undefined;
            const Arrow = sort?.descending ? ArrowDown : ArrowUp;
            const label = showText(clip(name));
            return (
              <div
                key={item.index}
                role="columnheader"
                aria-colindex={item.index + 1}
                aria-sort={direction}
                data-type={type}
                title={`Sort by ${label}, ${SORTED_AS[type]}`}
                className={styles.heading}
                style={place(item)}
                onClick={() => onSort(item.index)}
              >
                <span>{label}</span>
                {direction && <Arrow size={12} />}
              </div>
            );
          })}
        </div>
        {down.getVirtualItems().map(({ index, start }) => {
          const row = order[index] ?? 0;
          return (
            <div
              key={index}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={cursor?.row === row}
              className={clsx(parts.row, styles.row)}
              style={{ top: start, height: ROW_HEIGHT }}
            >
              <span className={clsx(parts.number, styles.gutter)} style={{ width: gutter }}>
                {row + 1}
              </span>
              {inView.map((item) => {
                const current = cursor?.row === row && cursor.column === item.index;
                return (
                  <div
                    key={item.index}
                    id={current ? cursorId : undefined}
                    role="gridcell"
                    aria-colindex={item.index + 1}
                    className={clsx(styles.cell, current && styles.current)}
                    style={place(item)}
                    onMouseDown={() => onCursor({ row, column: item.index })}
                  >
                    <Marked text={rows[row]?.[item.index]?.replace(/\r?\n/g, "↵") ?? ""} pattern={pattern} />
                  </div>
                );
              })}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function widthOf(characters: number): number {
  return Math.ceil(characters * CHARACTER) + PADDING;
}
