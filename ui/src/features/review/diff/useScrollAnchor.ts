import { defaultRangeExtractor, useVirtualizer, type Virtualizer } from "@tanstack/react-virtual";
import { useCallback, useLayoutEffect, useMemo, useRef, type RefObject } from "react";
import type { HunkId } from "../../../host";
import { clamp } from "../../../shared";
import type { Span } from "../../../shared/wordMarks";
import { relocateRows, type SeenRow } from "./anchor";
import type { Sides } from "./lines";
import { contentOf, HEIGHTS, keyOf, showsChange, type Row } from "./rows";

/** Where the reader is in one view of a file. */
export interface ScrollAnchor {
  /** The rows on screen, with their distances from its top. */
  seen: (SeenRow & { top: number })[];
  height: number;
  /** What `seen` refers to. */
  sides: Sides | null;
  /** The last request to show the current change that was met. */
  reveal: number | null;
  unfolded: Span[];
  /** The last step of a search that was met. */
  step?: string;
}

export function newScrollAnchor(): ScrollAnchor {
  return { seen: [], height: 0, sides: null, reveal: null, unfolded: [] };
}

/** A row that a search has come to. A new `step` brings it into view. */
export interface SearchTarget {
  index: number;
  step: string;
}

/** Holds one row at one distance from the top, whatever the rows around it turn out to measure. */
interface Pin {
  index: number;
  top: number;
  /** Lets the list scroll past its end, so that a short one can hold its place too. */
  firm?: boolean;
}

const LINE_HEIGHT = HEIGHTS.line;
const OVERSCAN = 8;
/** Until the reader scrolls, rows out of sight would only delay those in it. */
const PINNED_OVERSCAN = 2;
/** The foot of the view, where the toast of the last decision may lie. */
const TOAST_ROOM = 80;

const FITTED_HEIGHT = 400;

/** A file is likely to have as much room as the last, and a right guess saves laying it out twice. */
let lastHeight = 600;

interface Options {
  rows: Row[];
  sides: Sides;
  place: ScrollAnchor;
  current: HunkId | null;
  reveal: number;
  /** As tall as its rows, with no room after them. */
  fitted?: boolean;
  target?: SearchTarget;
  /** Hears which changes are on screen. */
  onSeen: (changes: Set<HunkId>) => void;
}

interface Placed {
  scroller: RefObject<HTMLDivElement | null>;
  virtualizer: Virtualizer<HTMLDivElement, Element>;
  onScroll: () => void;
  release: () => void;
}

/** Virtualises rows of any height, and keeps the text under the reader's eyes still when they change. */
export function useScrollAnchor({ rows, sides, place, current, reveal, fitted, target, onSeen }: Options): Placed {
  const scroller = useRef<HTMLDivElement>(null);
  // The current change also follows the reader's scrolling and clicks, which must move nothing.
  const pin = useMemo(
    () =>
      target && target.step !== place.step
        ? pinTarget(target, rows, sides, place)
        : choosePin(rows, sides, place, current, reveal),
    // eslint-disable-next-line react-hooks/exhaustive-deps
    [rows, sides, place, reveal, target?.step],
  );
  const released = useRef<Pin | null>(null);
  const pinnedOffset = useRef(0);
  const isPinned = (): boolean => released.current !== pin;

  const likelyHeight = place.height || (fitted ? FITTED_HEIGHT : lastHeight);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => HEIGHTS[rows[index]?.type ?? "line"],
    getItemKey: useCallback((index: number) => (rows[index] ? keyOf(rows[index]) : index), [rows]),
    overscan: OVERSCAN,
    paddingEnd: fitted ? 0 : TOAST_ROOM,
    initialRect: { width: 0, height: likelyHeight },
    rangeExtractor: (range) => {
      if (!isPinned()) return defaultRangeExtractor(range);
      // A pin near the end cannot be met, and then the rows above it fill the screen.
      const screenful = Math.ceil((scroller.current?.clientHeight || likelyHeight) / LINE_HEIGHT);
      const first = Math.min(pin.index - Math.ceil(pin.top / LINE_HEIGHT), rows.length - screenful);
      const endIndex = Math.max(first, pin.index) + screenful;
      return defaultRangeExtractor({ ...range, startIndex: first, endIndex, overscan: PINNED_OVERSCAN });
    },
  });
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = (item) =>
    !isPinned() && item.start < (virtualizer.scrollOffset ?? 0);

  const record = (scrolled: boolean): void => {
    if (!scroller.current) return;
    const box = scroller.current.getBoundingClientRect();
    const changes = new Set<HunkId>();
    const seen: ScrollAnchor["seen"] = [];
    for (const element of scroller.current.querySelectorAll<HTMLElement>("[data-index]")) {
      const index = Number(element.dataset.index);
      const row = rows[index];
      const { top, bottom } = element.getBoundingClientRect();
      if (!row || bottom <= box.top || top >= box.bottom) continue;
      seen.push({ index, content: contentOf(row, sides), top: top - box.top });
      const legible = bottom - LINE_HEIGHT / 2 > box.top && top + LINE_HEIGHT / 2 < box.bottom;
      if (row.stop !== null && legible && showsChange(row)) changes.add(row.stop);
    }
    // A file that is being rewritten is empty for a moment, and the reader's place has to outlast that.
    const isEmptied = sides.new.length === 0 && Boolean(place.sides?.new.length);
    if (!isEmptied || scrolled || reveal !== place.reveal) Object.assign(place, { seen, sides });
    Object.assign(place, { height: box.height, reveal, step: target?.step });
    if (!fitted && box.height > 0) lastHeight = box.height;
    onSeen(changes);
  };

  useLayoutEffect(() => {
    if (scroller.current && isPinned())
      pinnedOffset.current = scrollToPin({ ...pin, firm: pin.firm && !fitted }, scroller.current);
    record(false);
  });

  const release = (): void => void (released.current = pin);
  const onScroll = (): void => {
    if (Math.abs((scroller.current?.scrollTop ?? 0) - pinnedOffset.current) > 1) release();
    record(!isPinned());
  };
  return { scroller, virtualizer, onScroll, release };
}

function pinTarget({ index }: SearchTarget, rows: Row[], sides: Sides, place: ScrollAnchor): Pin {
  const content = rows[index] && contentOf(rows[index], sides);
  const seen = place.seen.find((row) => row.index === index && row.content === content);
  const isClear = seen && seen.top > LINE_HEIGHT && seen.top < place.height - TOAST_ROOM;
  return { index, top: isClear ? seen.top : Math.round(place.height / 3) };
}

function choosePin(rows: Row[], sides: Sides, place: ScrollAnchor, current: HunkId | null, reveal: number): Pin {
  const contentAt = (index: number): string | null => (rows[index] ? contentOf(rows[index], sides) : null);
  if (place.reveal !== reveal) {
    const start = current === null ? -1 : rows.findIndex(({ stop }) => stop === current);
    return start < 0 ? { index: 0, top: 0 } : { index: start, top: 3 * LINE_HEIGHT };
  }

  const [first = { index: 0, top: 0 }] = place.seen;
  const unmoved = { index: clamp(first.index, 0, rows.length - 1), top: first.top };
  if (place.sides === sides) return { ...unmoved, firm: true };
  const found = relocateRows(place.seen, rows.length, contentAt);
  return found ? { index: found.index, top: found.row.top, firm: true } : unmoved;
}

/** Scrolls as the pin asks, as far as that is possible, and returns the offset reached. */
function scrollToPin({ index, top, firm }: Pin, scroller: HTMLElement): number {
  const offsetOf = (row: number): number => {
    const box = scroller.querySelector(`[data-index="${row}"]`)?.getBoundingClientRect();
    return box ? box.top - scroller.getBoundingClientRect().top + scroller.scrollTop : 0;
  };
  const offset = Math.max(0, offsetOf(index) - top);
  const reach = firm && offset > 0 ? `${offset + scroller.clientHeight}px` : "";
  if (scroller.firstElementChild instanceof HTMLElement) scroller.firstElementChild.style.minHeight = reach;
  scroller.scrollTop = offset;
  return scroller.scrollTop;
}
