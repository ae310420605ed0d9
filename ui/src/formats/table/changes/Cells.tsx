import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { useEffect, useLayoutEffect, useState, type CSSProperties, type ReactElement } from "react";
import { useStore } from "zustand";
import type { ComparedColumn, Versions } from "../../../host";
import { widthOf } from "../../paged/columns";
import parts from "../../parts/parts.module.css";
import { idsOfRow, rowAt, targetAt } from "./cursor";
import { DecisionButtons } from "./DecisionButtons";
import { Detail } from "./Detail";
import { Heading } from "./Heading";
import styles from "./TableChanges.module.css";
import { ROW_HEIGHT, type Grid } from "./useGrid";
import { Value } from "./Value";

const MARKS = { modified: "~", added: "+", deleted: "−", renamed: "" };
const KINDS = { modified: "Changed", added: "Added", deleted: "Removed", renamed: "" };
/** In characters. A changed cell holds two values. */
const WIDEST = { plain: 32, changed: 56 };
/** The buttons stand in a row if this much is free at its right. Otherwise they would hide cells, and go below. */
const VERDICTS_WIDTH = { row: 200, cell: 250 };
/** A key that is the first column stays in sight, unless it is wider than this. */
const WIDEST_PINNED = 200;
const PINNED: CSSProperties = { position: "sticky", zIndex: 1, flex: "none", background: "inherit" };
const OVERSCAN = 8;

export function Cells({ grid, versions }: { grid: Grid; versions: Versions }): ReactElement {
  const { table, cursor, viewport, pending } = grid;
  const { columns, total } = table;
  const { attach } = viewport;
  const { first, count, shift } = useStore(viewport.store);
  const [hovered, setHovered] = useState<number>();
  const gutter = widthOf(String(table.rows.reduce((most, { number }) => Math.max(most, number), total)).length + 2);
  const widths = columns.map(fittedWidth);
  const pinned = table.key[0] === columns[0]?.name && (widths[0] ?? 0) <= WIDEST_PINNED ? (widths[0] ?? 0) : 0;
  const spare = VERDICTS_WIDTH[targetAt(table, cursor).noun === "cell" ? "cell" : "row"];
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => viewport.element,
    estimateSize: (index) => widths[index] ?? 0,
    paddingStart: gutter,
    scrollPaddingStart: gutter + pinned,
    rangeExtractor: (range) => [...new Set([0, ...defaultRangeExtractor(range)])],
    overscan: 2,
  });
  const isRoomy = across.getTotalSize() + spare <= (across.scrollRect?.width ?? 0);
  const layout = widths.join();
  useLayoutEffect(() => across.measure(), [across, layout]);

  // A row's change may be far to the right.
  const sought = cursor.column ?? rowAt(table, cursor.position)?.changes[0]?.column;
  useEffect(() => {
    if (sought !== undefined) across.scrollToIndex(sought);
  }, [across, sought, cursor.position]);

  const inView = across.getVirtualItems().map(({ index, start, size }) => {
    const isPinned = index === 0 && pinned > 0;
    return { index, style: { left: start, width: size, ...(isPinned && PINNED) } };
  });
  const from = Math.max(0, first - OVERSCAN);
  const positions = Array.from({ length: Math.min(total, first + count + OVERSCAN) - from }, (_, at) => from + at);
  const cells = (
    <div
      ref={attach}
      role="grid"
      aria-label="Changed cells"
      aria-rowcount={total + 1}
      aria-colcount={columns.length}
      className={clsx(parts.scroller, styles.grid)}
      onMouseLeave={() => setHovered(undefined)}
    >
      <div className={parts.rows} style={{ width: across.getTotalSize() }}>
        <div role="row" aria-rowindex={1} className={styles.header} style={{ height: ROW_HEIGHT }}>
          <span className={styles.gutter} style={{ width: gutter }} />
          {inView.map(({ index, style }) => {
            const column = columns[index];
            return column && <Heading key={index} {...{ grid, column, index, style }} />;
          })}
        </div>
        {positions.map((position) => {
          const row = rowAt(table, position);
          const isCurrent = cursor.position === position;
          return (
            <div
              key={position}
              role="row"
              aria-rowindex={position + 2}
              aria-current={isCurrent}
              className={clsx(parts.row, styles.row)}
              data-kind={row?.kind ?? undefined}
              data-pending={(row?.kind && idsOfRow(row).every((id) => pending.has(id))) || undefined}
              style={{ top: viewport.topOf(position, shift), height: ROW_HEIGHT }}
              onMouseMove={() => setHovered(position)}
              onMouseDown={() => grid.point({ position, column: null })}
            >
              <span role="rowheader" className={styles.gutter} style={{ width: gutter }}>
                <b {...(row?.kind && { role: "img", "aria-label": KINDS[row.kind] })}>{row?.kind && MARKS[row.kind]}</b>
                {row?.number}
              </span>
              {inView.map(({ index, style }) => (
                <div
                  key={index}
                  role="gridcell"
                  aria-colindex={index + 1}
                  aria-selected={isCurrent && cursor.column === index}
                  className={styles.cell}
                  data-kind={columns[index]?.kind ?? undefined}
                  data-numeric={columns[index]?.is_numeric || undefined}
                  style={style}
                  onMouseDown={(event) => {
                    event.stopPropagation();
                    grid.point({ position, column: index });
                  }}
                >
                  <Value
                    old={row?.changes.find(({ column }) => column === index)?.old}
                    text={row?.cells[index] ?? ""}
                  />
                </div>
              ))}
              {row && isRoomy && (isCurrent || (hovered === position && row.kind)) && (
                <DecisionButtons
                  role="gridcell"
                  grid={grid}
                  at={isCurrent ? cursor : { position, column: null }}
                  versions={versions}
                />
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
  return (
    <>
      {cells}
      <Detail grid={grid} versions={versions} decides={!isRoomy} />
    </>
  );
}

function fittedWidth({ name, old_name, kind, changed, width }: ComparedColumn): number {
  const pills = (kind === "added" || kind === "deleted" ? 9 : 0) + (changed > 0 ? String(changed).length + 4 : 0);
  const heading = Math.min(WIDEST.plain, name.length + 2) + Math.min(WIDEST.plain, old_name?.length ?? 0) + pills;
  return widthOf(Math.max(heading, Math.min(changed > 0 ? WIDEST.changed : WIDEST.plain, width)));
}
