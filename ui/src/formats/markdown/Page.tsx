import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import {
  useCallback,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type ReactElement,
  type ReactNode,
  type Ref,
} from "react";
import type { TocEntry } from "../../host";
import { afterPaint } from "../../shared/afterPaint";
import type { ViewProps } from "../format";
import parts from "../parts/parts.module.css";
import { LinkTargetsContext, type LinkTargets } from "./linkTargets";
import styles from "./Markdown.module.css";
import { Outline } from "./Outline";
import prose from "./Prose.module.css";
import { useSteadyScroll } from "./useSteadyScroll";

/** Blocks drawn on each side of the view: enough that most documents are whole, and can be selected whole. */
const OVERSCAN = 120;
/** The first frame draws what is in view, and each later one this many more. */
const OVERSCAN_STEP = 20;
/** A heading is the current one from this far below the top. */
const READING_LINE = 48;

/** The element in a block that has this value for this `data-` attribute. */
export interface Target {
  block: number;
  attribute: "anchor" | "difference";
  value: string;
  /** How much of the page to leave above it. */
  above: number;
}

export interface PageHandle {
  scroller: HTMLElement | null;
  reveal: (target: Target) => void;
}

interface Props<Block> {
  ref?: Ref<PageHandle>;
  view: ViewProps;
  blocks: Block[];
  drawBlock: (block: Block) => ReactNode;
  /** The block that holds each anchor. */
  anchors: Map<string, number>;
  toc: TocEntry[];
  className?: string;
  onScroll?: () => void;
}

/** A document of any length, with contents that follow the scroll. */
export function Page<Block extends { key: string }>(props: Props<Block>): ReactElement {
  const { ref, view, blocks, drawBlock, anchors, toc, className, onScroll } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [overscan, setOverscan] = useState(1);
  const isDrawn = overscan >= Math.min(OVERSCAN, blocks.length);
  useEffect(() => (isDrawn ? undefined : afterPaint(() => setOverscan(overscan + OVERSCAN_STEP))), [isDrawn, overscan]);
  const list = useVirtualizer({
    count: blocks.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => blocks[index]?.key ?? index, [blocks]),
    estimateSize: () => 60,
    overscan,
  });
  list.shouldAdjustScrollPositionOnItemSizeChange = () => false;
  const holdPlace = useSteadyScroll(scroller);

  /** What was last jumped to. A heading is current until the reader scrolls, even if it cannot reach the top. */
  const [target, setTarget] = useState<Target | null>(null);
  useImperativeHandle(ref, () => ({ scroller: scroller.current, reveal: setTarget }), []);
  const reached = useRef(target);
  useLayoutEffect(() => {
    const pane = scroller.current;
    if (!pane || !target || reached.current === target || list.getVirtualItems().length === 0) return;
    const { attribute, value, block, above } = target;
    const element = pane.querySelector(`[data-${attribute}="${CSS.escape(value)}"]`);
    if (element || pane.querySelector(`[data-index="${block}"]`)) reached.current = target;
    // A block that is not drawn yet is found on a later pass.
    if (!element) pane.scrollTop = list.measurementsCache[block]?.start ?? 0;
    const offset = element ? element.getBoundingClientRect().top - pane.getBoundingClientRect().top : 0;
    const isInView = attribute === "difference" && offset > 0 && offset < pane.clientHeight / 2;
    if (element && !isInView) pane.scrollTop += offset - above;
    holdPlace();
  });
  const release = (): void => setTarget(null);
  const onJump = useCallback(
    (anchor: string) => {
      const value = anchors.has(anchor) ? anchor : anchor.toLowerCase();
      const block = anchors.get(value);
      if (block !== undefined) setTarget({ block, attribute: "anchor", value, above: 12 });
    },
    [anchors],
  );
  const { versions, revision, onOpen } = view;
  const setting = useMemo<LinkTargets>(
    () => ({ origin: { versions, revision, age: "new" }, onJump, onOpen }),
    [versions, revision, onJump, onOpen],
  );

  const items = list.getVirtualItems();
  const reading = list.getVirtualItemForOffset((list.scrollOffset ?? 0) + READING_LINE)?.index ?? 0;
  const current =
    toc.find(({ id }) => id === target?.value) ??
    toc.findLast(({ id }) => (anchors.get(id) ?? Infinity) <= reading) ??
    toc[0];

  return (
    <div className={styles.document}>
      {toc.length > 1 && <Outline toc={toc} current={current} onJump={onJump} />}
      <div
        ref={scroller}
        data-scroller
        role="document"
        aria-busy={!isDrawn}
        tabIndex={0}
        className={clsx(parts.scroller, styles.page)}
        onScroll={() => {
          holdPlace();
          onScroll?.();
        }}
        onWheel={release}
        onPointerDown={release}
        onKeyDownCapture={release}
      >
        <article
          className={clsx(prose.prose, className)}
          style={{ paddingTop: items[0]?.start, paddingBottom: list.getTotalSize() - (items.at(-1)?.end ?? 0) }}
        >
          <LinkTargetsContext value={setting}>
            {items.map(({ index, key }) => (
              <div key={key} ref={list.measureElement} data-index={index} className={prose.block}>
                {blocks[index] && drawBlock(blocks[index])}
              </div>
            ))}
          </LinkTargetsContext>
        </article>
      </div>
    </div>
  );
}
