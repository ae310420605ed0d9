import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { useCallback, useLayoutEffect, useMemo, useRef, useState, type ReactElement } from "react";
import type { MarkdownPreview } from "../../engine";
import parts from "../parts/parts.module.css";
import { parsePage } from "./blocks";
import { Content } from "./Content";
import styles from "./Markdown.module.css";
import { Outline } from "./Outline";
import prose from "./Prose.module.css";
import { useSteadyScroll } from "./useSteadyScroll";

/** Blocks drawn on each side of the view: enough that most documents are whole, and can be selected whole. */
const OVERSCAN = 120;
/** A heading is the current one from this far below the top. */
const READING_LINE = 48;

export function MarkdownView({ page: { html, toc } }: { page: MarkdownPreview }): ReactElement {
  const { blocks, anchors } = useMemo(() => parsePage(html), [html]);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: blocks.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => blocks[index]?.key ?? index, [blocks]),
    estimateSize: () => 60,
    overscan: OVERSCAN,
  });
  list.shouldAdjustScrollPositionOnItemSizeChange = () => false;
  const holdPlace = useSteadyScroll(scroller);

  /** The anchor last jumped to, which is current until the reader scrolls, even if it cannot reach the top. */
  const [target, setTarget] = useState<{ anchor: string } | null>(null);
  const jump = useCallback((anchor: string) => setTarget({ anchor }), []);
  const reached = useRef(target);
  useLayoutEffect(() => {
    const view = scroller.current;
    if (!view || !target || reached.current === target) return;
    const anchor = anchors.has(target.anchor) ? target.anchor : target.anchor.toLowerCase();
    const element = [...view.querySelectorAll<HTMLElement>("[data-anchor]")].find(
      ({ dataset }) => dataset.anchor === anchor,
    );
    const index = anchors.get(anchor);
    if (element || index === undefined) reached.current = target;
    // A block that is not drawn yet is found on a later pass.
    if (element) view.scrollTop += element.getBoundingClientRect().top - view.getBoundingClientRect().top - 12;
    else if (index !== undefined) view.scrollTop = list.measurementsCache[index]?.start ?? 0;
    holdPlace();
  });
  const release = (): void => setTarget(null);

  const items = list.getVirtualItems();
  const reading = list.getVirtualItemForOffset((list.scrollOffset ?? 0) + READING_LINE)?.index ?? 0;
  const current =
    toc.find(({ id }) => id === target?.anchor) ??
    toc.findLast(({ id }) => (anchors.get(id) ?? Infinity) <= reading) ??
    toc[0];

  return (
    <div className={styles.document}>
      {toc.length > 1 && <Outline toc={toc} current={current} onJump={jump} />}
      <div
        ref={scroller}
        data-scroller
        role="document"
        tabIndex={0}
        className={clsx(parts.scroller, styles.page)}
        onScroll={holdPlace}
        onWheel={release}
        onPointerDown={release}
        onKeyDownCapture={release}
      >
        <article
          className={prose.prose}
          style={{ paddingTop: items[0]?.start, paddingBottom: list.getTotalSize() - (items.at(-1)?.end ?? 0) }}
        >
          {items.map(({ index, key }) => (
            <div key={key} ref={list.measureElement} data-index={index} className={prose.block}>
              {blocks[index] && <Content block={blocks[index]} onJump={jump} />}
            </div>
          ))}
        </article>
      </div>
    </div>
  );
}
