import clsx from "clsx";
import { useCallback, useId, useState, type KeyboardEvent, type ReactElement, type ReactNode } from "react";
import { useStore } from "zustand";
import type { Page, PageRow } from "../../host";
import { ANSI_COLOURS } from "../../shared/ansiColours";
import parts from "../parts/parts.module.css";
import { SearchedText } from "../parts/SearchedText";
import styles from "./Lines.module.css";
import paged from "./Paged.module.css";
import type { Reader } from "./Reader";
import { areaOf, handleSelectionKey } from "./selection";
import { useRows } from "./useRows";

interface Props {
  reader: Reader;
  page: Page;
  pattern: RegExp | null;
}

export function Lines({ reader, page, pattern }: Props): ReactElement {
  const { cursor, anchor, ordinal } = useStore(reader.store);
  const { attach, rowHeight } = reader.viewport;
  const rows = useRows(reader, page);
  const area = areaOf(cursor, anchor);
  const cursorId = useId();
  const digits = Math.max(3, String(page.total).length);
  // It only grows, or the view would jump sideways whenever a long line left it.
  const [longest, setLongest] = useState(0);
  const longestHere = Math.max(...page.rows.map(({ cells }) => cells[0]?.length ?? 0));
  if (longestHere > longest) setLongest(longestHere);

  // A match far along its line is out of sight until the view moves sideways too.
  const revealMatch = useCallback((row: HTMLElement | null): void => {
    const [view, mark] = [row?.closest("[data-scroller]"), row?.querySelector("mark")];
    if (view && mark) view.scrollLeft = Math.max(0, mark.offsetLeft + mark.offsetWidth + 40 - view.clientWidth);
  }, []);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!handleSelectionKey(event, reader, 1)) return;
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <div
      ref={attach}
      data-scroller
      role="listbox"
      aria-label="Lines"
      aria-multiselectable
      aria-activedescendant={cursor ? cursorId : undefined}
      tabIndex={0}
      className={clsx(parts.scroller, paged.scroller)}
      onKeyDown={onKeyDown}
    >
      <div className={clsx(parts.rows, paged.list)} style={{ width: `${longest + digits + 6}ch` }}>
        {rows.map(({ position, top, row, change }) => {
          const current = position === cursor?.position;
          return (
            <div
              key={position}
              id={current ? cursorId : undefined}
              ref={current && ordinal !== null ? revealMatch : undefined}
              role="option"
              aria-current={current}
              aria-selected={area !== null && position >= area.top && position <= area.bottom}
              data-level={row?.level}
              className={clsx(parts.row, styles.line)}
              style={{ top, height: rowHeight }}
              onMouseDown={(event) => event.shiftKey && event.preventDefault()}
              onClick={({ shiftKey }) => reader.point({ position, column: 0 }, shiftKey)}
            >
              <span
                className={clsx(parts.number, paged.gutter, styles.number)}
                data-change={change}
                style={{ width: `calc(${digits}ch + 22px)` }}
              >
                {row?.number}
              </span>
              <span>{row && <Painted row={row} pattern={pattern} />}</span>
            </div>
          );
        })}
      </div>
    </div>
  );
}

/** A line in its own colours, unless it has a match, which may span several. */
function Painted({ row: { cells, colors }, pattern }: { row: PageRow; pattern: RegExp | null }): ReactNode {
  const [text = ""] = cells;
  if (pattern?.test(text)) return <SearchedText text={text} pattern={pattern} />;
  const piece = (start?: number, end?: number): ReactNode => (
    <SearchedText text={text.slice(start, end)} pattern={null} />
  );
  return (
    <>
      {colors.map(({ start, end, color }, index) => (
        <span key={start}>
          {piece(colors[index - 1]?.end, start)}
          <span style={{ color: `var(--${ANSI_COLOURS[color % 8]})` }}>{piece(start, end)}</span>
        </span>
      ))}
      {piece(colors.at(-1)?.end)}
    </>
  );
}
