import clsx from "clsx";
import type { ReactElement, ReactNode } from "react";
import { useSavedState } from "../../../data";
import type { HunkId } from "../../../host";
import { formatNumber } from "../../../shared";
import type { Span } from "../../../shared/wordMarks";
import { ChangeCard } from "./ChangeCard";
import styles from "./Diff.module.css";
import { Gap } from "./Gap";
import { LineRow, type LineStyle } from "./LineRow";
import type { PreparedDiff } from "./PreparedDiff";
import { MAX_ROWS, type LinesRow, type Row } from "./rows";
import { SideScroller } from "./SideScroller";
import { useSearchHighlights } from "./useSearchHighlights";
import { useScrollAnchor, type ScrollAnchor, type SearchTarget } from "./useScrollAnchor";

interface Props {
  label: string;
  prepared: PreparedDiff;
  rows: Row[];
  lineStyle: LineStyle;
  place: ScrollAnchor;
  current: HunkId | null;
  reveal: number;
  /** As tall as its rows, up to its parent's limit, in place of filling it. */
  fitted?: boolean;
  /** What the reader is looking for, and the row that they have come to. */
  query?: string;
  target?: SearchTarget;
  /** What stands beside or under a line. */
  remarks?: (row: LinesRow) => ReactNode;
  editor?: ReactNode;
  onSeen: (changes: Set<HunkId>) => void;
  onPoint: (hunk: HunkId) => void;
  onUnfold: (span: Span) => void;
}

export function Cut(): ReactElement {
  return <p className={styles.cut}>Belay shows the first {formatNumber(MAX_ROWS)} lines. There are more.</p>;
}

/** Rows with a scroll bar of their own: a whole text, one change, or two versions. */
export function DiffView(props: Props): ReactElement {
  const { prepared, rows, lineStyle, current, query = "", target } = props;
  const { sides } = prepared;
  const { scroller, virtualizer, onScroll, release } = useScrollAnchor({ ...props, sides });
  useSearchHighlights(scroller, query);
  // What was found must not lie beyond the edge.
  const wraps = useSavedState((saved) => saved.wrapLines) || query !== "";
  const items = virtualizer.getVirtualItems();
  const digits = Math.max(2, String(Math.max(sides.old.length, sides.new.length)).length);

  const draw = (row: Row): ReactNode => {
    switch (row.type) {
      case "editor":
        return props.editor;
      case "card":
        return <ChangeCard diff={prepared.diff} change={row.change} sides={sides} />;
      case "gap":
        return <Gap {...row} onUnfold={props.onUnfold} />;
      case "line":
        return (
          <>
            <LineRow row={row} prepared={prepared} lineStyle={lineStyle} />
            {props.remarks?.(row)}
          </>
        );
      case "cut":
        return <Cut />;
    }
  };

  return (
    <div
      className={clsx(styles.diff, props.fitted && styles.fitted, !wraps && styles.unwrapped)}
      style={{ ["--digits" as string]: digits }}
    >
      <div
        ref={scroller}
        role="region"
        aria-label={props.label}
        // The review's keys scroll the others.
        tabIndex={props.fitted ? 0 : undefined}
        className={styles.scroller}
        data-scroller={props.fitted ? undefined : ""}
        // Before the virtualiser hears of it and draws.
        onScrollCapture={onScroll}
        onWheel={release}
      >
        <div className={styles.extent} style={{ height: virtualizer.getTotalSize() }}>
          <div style={{ position: "relative", top: items[0]?.start ?? 0 }}>
            {items.map(({ key, index }) => {
              const row = rows[index];
              return (
                row && (
                  <div
                    key={key}
                    ref={virtualizer.measureElement}
                    data-index={index}
                    data-sought={index === target?.index || undefined}
                    className={clsx(styles.row, row.stop !== null && row.stop === current && styles.current)}
                    onClick={() => row.stop !== null && props.onPoint(row.stop)}
                  >
                    {draw(row)}
                  </div>
                )
              );
            })}
          </div>
        </div>
      </div>
      {!wraps && <SideScroller sides={sides} split={lineStyle === "split"} rows={scroller} />}
    </div>
  );
}
