import { useLayoutEffect, useRef, type ReactElement, type ReactNode } from "react";
import { useFixedHeightRows } from "../../../shared/useFixedHeightRows";
import { useSessionReview } from "../state/context";
import type { Tab } from "../state/state";
import styles from "./List.module.css";

export const ROW_HEIGHT = 26;

interface Props<Row> {
  tab: Tab;
  label: string;
  rows: Row[];
  keyOf: (row: Row) => string;
  /** The key of a row to bring into view whenever this changes. */
  selected: string | undefined;
  children: (row: Row) => ReactNode;
}

export function VirtualList<Row>({ tab, label, rows, keyOf, selected, children }: Props<Row>): ReactElement {
  const { listOffsets } = useSessionReview().model;
  const [virtualizer, scroller] = useFixedHeightRows(rows.length, ROW_HEIGHT, {
    initialOffset: listOffsets[tab],
    overscan: 6,
    paddingStart: 4,
    paddingEnd: 4,
    scrollPaddingStart: 4,
    scrollPaddingEnd: 4,
  });

  const shown = useRef(listOffsets[tab] > 0 ? selected : undefined);
  useLayoutEffect(() => {
    if (shown.current === selected) return;
    shown.current = selected;
    const index = rows.findIndex((row) => keyOf(row) === selected);
    // Scrolling lays the page out, even when it goes nowhere.
    const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};
    if (index >= 0 && (index <= startIndex || index >= endIndex)) virtualizer.scrollToIndex(index);
  });

  return (
    <div
      ref={scroller}
      className={styles.scroller}
      onScroll={({ currentTarget }) => (listOffsets[tab] = currentTarget.scrollTop)}
    >
      <div role="tree" aria-label={label} className={styles.extent} style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          return (
            row && (
              <div key={keyOf(row)} role="none" className={styles.slot} style={{ top: start, height: ROW_HEIGHT }}>
                {children(row)}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}
