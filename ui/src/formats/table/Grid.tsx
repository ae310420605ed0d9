import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import {
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useState,
  type KeyboardEvent,
  type ReactElement,
} from "react";
import { useStore } from "zustand";
import { showText } from "../../shared/text";
import { fittedWidth, NARROWEST, widthOf } from "../paged/columns";
import paged from "../paged/Paged.module.css";
import type { GridProps } from "../paged/PagedView";
import { ROW_HEIGHT } from "../paged/Reader";
import { areaOf, handleSelectionKey } from "../paged/selection";
import { useRows } from "../paged/useRows";
import parts from "../parts/parts.module.css";
import { SearchedText } from "../parts/SearchedText";
import styles from "./Grid.module.css";
import { Heading } from "./Heading";

const WIDENS: Record<string, number> = { "+": 40, "=": 40, "-": -40 };

export function Grid({ reader, page, table, pattern, onSort }: GridProps): ReactElement {
  const { columns, preamble, unsortable } = table;
  const { cursor, anchor, ordinal, query, extent } = useStore(reader.store);
  const { attach } = reader.viewport;
  const rows = useRows(reader, page);
  const area = areaOf(cursor, anchor);
  const cursorId = useId();
  const [resized, setResized] = useState<Record<number, number | undefined>>({});
  const widthAt = (index: number): number => resized[index] ?? fittedWidth(columns[index], index);
  const resize = (index: number, width?: number): void =>
    setResized({ ...resized, [index]: width === undefined ? width : Math.max(NARROWEST, width) });

  const gutter = widthOf(String(page.total).length);
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => reader.viewport.element,
    estimateSize: widthAt,
    paddingStart: gutter,
    scrollPaddingStart: gutter,
    overscan: 2,
  });
  useLayoutEffect(() => across.measure(), [across, columns, resized]);

  const toMatch = useEffectEvent(() => {
    const column = cursor ? (reader.rowAt(cursor.position)?.cells.findIndex((cell) => pattern?.test(cell)) ?? -1) : -1;
    if (cursor && column >= 0) reader.store.setState({ cursor: { ...cursor, column } });
  });
  useEffect(() => {
    if (ordinal !== null) toMatch();
  }, [ordinal]);
  const column = cursor?.column;
  useEffect(() => {
    if (column !== undefined) across.scrollToIndex(column);
  }, [across, column]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const widens = event.ctrlKey || event.metaKey ? undefined : WIDENS[event.key];
    if (cursor && event.key === "Enter") onSort(cursor.column);
    else if (cursor && widens) resize(cursor.column, widthAt(cursor.column) + widens);
    else if (!handleSelectionKey(event, reader, columns.length)) return;
    event.preventDefault();
    event.stopPropagation();
  };

  const inView = across.getVirtualItems();
  return (
    <>
      {preamble.length > 0 && (
        <div className={styles.preamble}>
          {preamble.map((cells, index) => (
            <div key={index}>{showText(cells.filter((cell) => cell !== "").join(`${table.delimiter.trim()} `))}</div>
          ))}
        </div>
      )}
      <div
        ref={attach}
        data-scroller
        role="grid"
        aria-label="Table"
        aria-multiselectable
        aria-rowcount={extent + 1}
        aria-colcount={columns.length}
        aria-activedescendant={cursor ? cursorId : undefined}
        tabIndex={0}
        className={clsx(parts.scroller, paged.scroller, styles.grid)}
        onKeyDown={onKeyDown}
      >
        <div className={clsx(parts.rows, paged.list)} style={{ width: across.getTotalSize() }}>
          <div role="row" aria-rowindex={1} className={styles.header} style={{ height: ROW_HEIGHT }}>
            <span className={clsx(paged.gutter, styles.gutter)} style={{ width: gutter }} />
            {inView.map(({ index, start, size }) => (
              <Heading
                key={index}
                {...{ index, unsortable, column: columns[index], left: start, width: size }}
                sort={unsortable ? null : query.sort}
                onSort={() => onSort(index)}
                onResize={(width) => resize(index, width)}
              />
            ))}
          </div>
          {rows.map(({ position, top, row, change }) => (
            <div
              key={position}
              role="row"
              aria-rowindex={position + 2}
              aria-current={cursor?.position === position}
              className={clsx(parts.row, styles.row)}
              style={{ top, height: ROW_HEIGHT }}
            >
              <span
                className={clsx(parts.number, paged.gutter, styles.gutter)}
                data-change={change}
                style={{ width: gutter }}
              >
                {row?.number}
              </span>
              {inView.map(({ index, start, size }) => {
                const current = cursor?.position === position && cursor.column === index;
                const selected =
                  area && position >= area.top && position <= area.bottom && index >= area.left && index <= area.right;
                return (
                  <div
                    key={index}
                    id={current ? cursorId : undefined}
                    role="gridcell"
                    aria-colindex={index + 1}
                    aria-selected={Boolean(selected)}
                    className={clsx(styles.cell, current && styles.current)}
                    style={{
                      left: start,
                      width: size,
                      textAlign: columns[index]?.kind === "number" ? "right" : undefined,
                    }}
                    onMouseDown={({ shiftKey }) => reader.point({ position, column: index }, shiftKey)}
                  >
                    <SearchedText text={row?.cells[index]?.replace(/\r?\n/g, "↵") ?? ""} pattern={pattern} />
                  </div>
                );
              })}
            </div>
          ))}
        </div>
      </div>
    </>
  );
}
