import { useLayoutEffect, useRef, type ComponentProps, type ReactElement, type ReactNode } from "react";
import { useFixedHeightRows } from "../../../shared/useFixedHeightRows";
import { useSessionReview } from "../state/context";
import type { Tab } from "../state/state";
import styles from "./List.module.css";

export const ROW_HEIGHT = 26;

interface Props<Row> {
  /** Where its scroll position is kept, if anywhere. */
  tab?: Tab;
  label: string;
  rows: Row[];
  keyOf: (row: Row) => string;
  /** The keys of rows, each of which is brought into view whenever it changes. */
  follows: (string | null | undefined)[];
  /** For the element that scrolls, if it takes the keys. */
  keyboard?: ComponentProps<"div">;
  onPick?: (row: Row) => void;
  children: (row: Row, index: number) => ReactNode;
}

export function VirtualList<Row>(props: Props<Row>): ReactElement {
  const { tab, label, rows, keyOf, follows, keyboard, onPick, children } = props;
  const { listOffsets } = useSessionReview().model;
  const offset = tab ? listOffsets[tab] : 0;
  const [virtualizer, scroller] = useFixedHeightRows(rows.length, ROW_HEIGHT, {
    initialOffset: offset,
    overscan: 6,
    paddingStart: 4,
    paddingEnd: 4,
    scrollPaddingStart: 4,
    scrollPaddingEnd: 4,
  });

  const shown = useRef(offset > 0 ? follows : []);
  useLayoutEffect(() => {
    const key = follows.findLast((each, at) => each !== shown.current[at]);
    shown.current = follows;
    if (key === null || key === undefined) return;
    const index = rows.findIndex((row) => keyOf(row) === key);
    // Scrolling lays the page out, even when it goes nowhere.
    const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};
    // The first row may be a heading, which comes along with the second.
    if (index >= 0 && (index <= startIndex || index >= endIndex)) virtualizer.scrollToIndex(index === 1 ? 0 : index);
  });

  return (
    <div
      ref={scroller}
      role="tree"
      aria-label={label}
      {...keyboard}
      className={styles.scroller}
      onScroll={({ currentTarget }) => tab && (listOffsets[tab] = currentTarget.scrollTop)}
    >
      <div role="none" className={styles.extent} style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          return (
            row && (
              <div
                key={keyOf(row)}
                role="none"
                className={styles.slot}
                style={{ top: start, height: ROW_HEIGHT }}
                onClick={onPick && (() => onPick(row))}
              >
                {children(row, index)}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}
