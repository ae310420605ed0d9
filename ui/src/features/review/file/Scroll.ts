// Only the files and rows near the screen are drawn, and the heights of the rest are guesses. So the reader's place is
// one file or row and its distance from the top, and the scroll bar is moved to suit that whenever a guess is corrected.

import { flushSync } from "react-dom";
import { createStore } from "zustand";
import type { OsText } from "../../../host";
import { clamp } from "../../../shared";
import { afterPaint } from "../../../shared/afterPaint";
import type { Span } from "../../../shared/wordMarks";
import { relocateRows, type SeenRow } from "../diff/anchor";
import type { Stop } from "../diff/plan";
import type { RowLayout } from "../diff/RowLayout";
import { contentOf, HEIGHTS, keyOf, showsChange } from "../diff/rows";
import type { SearchTarget } from "../diff/useScrollAnchor";
import type { ReviewModel } from "../state/model";
import { currentStop, cursorOn, isDecidable, planFor } from "../state/stops";
import { guessHeight, HEADING } from "./heights";

export interface ScrollPlace {
  path: OsText;
  /** Of the file, from the top of the screen. */
  top: number;
  /** Holds the place instead, if it is set. */
  row?: { index: number; top: number };
  /** The rows on screen, by which the place is found again in other rows than `layout`'s. */
  seen: (SeenRow & { top: number })[];
  layout?: RowLayout;
}

/** The drawn rows of one file. */
export interface RowList {
  layout: RowLayout;
  element: HTMLElement;
  range: Span;
  draw: (range: Span) => void;
  target?: SearchTarget;
  /** Whether all that it takes to decide this stop has been loaded. */
  isReady: (stop: string) => boolean;
}

interface Drawn {
  paths: OsText[];
  /** The room of the files above and below them. */
  before: number;
  after: number;
}

/** How far beyond the screen files are loaded, and rows drawn. */
const MARGIN = { files: 500, rows: 160 };
const NO_MARGIN = { files: 0, rows: 0 };
/** Jumps of more than a screen that follow each other this quickly are a drag of the scroll bar. */
const DRAG_MS = 80;
/** Rows come and go in batches, so that most frames of a scroll draw nothing. */
const BATCH = 4;
/** The foot of the view, where the toast of the last decision may lie. */
const TOAST_ROOM = 80;
/** Where a change stands after a jump: under the heading, with its context and its buttons. */
const LANDING = HEADING + 4 * HEIGHTS.line + 8;
/** Drawing corrects guesses, which can call for more drawing. It comes to rest in two or three rounds. */
const MOST_ROUNDS = 10;

function isAtEnd({ scrollTop, scrollHeight, clientHeight }: Element): boolean {
  return scrollTop >= scrollHeight - clientHeight - 1;
}

export class Scroll {
  readonly store = createStore<Drawn>(() => ({ paths: [], before: 0, after: 0 }));
  readonly sections = new Map<OsText, HTMLElement>();
  readonly lists = new Map<OsText, RowList>();

  private element: HTMLElement | null = null;
  private paths: OsText[] = [];
  private indexes = new Map<OsText, number>();
  private scrollTop = NaN;
  private heightAtEnd: number | undefined;
  private margin = MARGIN;
  private jumpTimer: ReturnType<typeof setTimeout> | undefined;
  private isDragged = false;
  private isScheduled = false;

  constructor(private readonly model: ReviewModel) {}

  readonly attach = (element: HTMLElement | null): (() => void) | undefined => {
    if (!element) return;
    this.element = element;
    // The first frame has only what shows.
    this.margin = NO_MARGIN;
    const cancel = afterPaint(() => {
      this.margin = MARGIN;
      this.schedule();
    });
    const observer = new ResizeObserver(this.schedule);
    for (const each of [element, ...element.children]) observer.observe(each);
    element.addEventListener("scroll", this.schedule);
    return () => {
      cancel();
      observer.disconnect();
      element.removeEventListener("scroll", this.schedule);
      this.element = null;
      this.model.onScreen = { stops: new Set(), open: new Set(), files: new Map() };
    };
  };

  setPaths(paths: OsText[]): void {
    const { place } = this.model;
    const indexes = new Map(paths.map((path, index) => [path, index]));
    if (place && !indexes.has(place.path)) {
      // The file after one that has gone takes its place.
      const at = this.indexes.get(place.path);
      const path = at === undefined ? undefined : this.paths.slice(at).find((each) => indexes.has(each));
      this.model.place = path === undefined ? null : { path, top: Math.max(0, place.top), seen: [] };
    }
    [this.paths, this.indexes] = [paths, indexes];
    this.schedule();
  }

  /** Brings the drawing into line with the place, before the next paint. */
  readonly schedule = (): void => {
    if (this.isScheduled) return;
    this.isScheduled = true;
    queueMicrotask(() => {
      try {
        flushSync(() => {});
        this.settle();
      } finally {
        this.isScheduled = false;
      }
    });
  };

  private settle(): void {
    const { element, model } = this;
    const [first] = this.paths;
    // Out of the layout, it forgets how far it was scrolled.
    if (!element?.clientHeight || first === undefined) return void (this.scrollTop = NaN);
    const { cursor, reveal } = model.state;
    if (!model.place) model.met.reveal = undefined;
    let place = model.place ?? { path: first, top: 0, seen: [] };

    const { scrollTop, scrollHeight } = element;
    // Files that were shorter for a moment have pushed the bar back too, if it was at their end.
    const wasPushed = this.heightAtEnd !== undefined && this.heightAtEnd !== scrollHeight;
    const isClamped = scrollTop < this.scrollTop && (isAtEnd(element) || wasPushed);
    const moved = isClamped ? 0 : scrollTop - this.scrollTop || 0;
    if (Math.abs(moved) > this.height) this.noteJump();
    if (moved !== 0) {
      const row = place.row && { ...place.row, top: place.row.top - moved };
      place = { ...place, top: place.top - moved, row, seen: place.seen.map((it) => ({ ...it, top: it.top - moved })) };
    }

    let isMet = true;
    for (let round = 0, isDrawn = false; !isDrawn && round < MOST_ROUNDS; round++) {
      const surprised = this.measure();
      place = this.hold(this.relocate(place));
      if (moved !== 0 && round === 0) place = this.locate(place);
      if (cursor && this.indexes.has(cursor.path)) {
        const wanted = this.wanted(cursor.path, place);
        isMet = wanted.isMet;
        if (wanted.place !== place) place = this.hold(wanted.place);
      }
      isDrawn = this.draw(place, surprised);
    }
    if (isMet || moved !== 0) model.met.reveal = reveal;
    model.met.step = (cursor && this.lists.get(cursor.path)?.target?.step) ?? model.met.step;
    this.scrollTop = element.scrollTop;
    this.heightAtEnd = isAtEnd(element) ? element.scrollHeight : undefined;
    model.place = this.isWaiting(place) ? place : this.locate(place);
    this.look(moved !== 0 && !this.isDragged);
  }

  /** The files that a drag passes show only their headings, and none becomes the current one until it rests. */
  private noteJump(): void {
    this.isDragged = this.jumpTimer !== undefined;
    clearTimeout(this.jumpTimer);
    this.jumpTimer = setTimeout(() => {
      this.jumpTimer = undefined;
      const wasDragged = this.isDragged;
      this.isDragged = false;
      if (!wasDragged || !this.element) return;
      this.model.loader.show(this.store.getState().paths);
      this.look(true);
    }, DRAG_MS);
  }

  private get height(): number {
    return this.element?.clientHeight ?? 0;
  }

  private topOf(element: Element): number {
    return element.getBoundingClientRect().top - (this.element?.getBoundingClientRect().top ?? 0);
  }

  private heightOf(index: number): number {
    const { model } = this;
    const path = this.paths[index] ?? "";
    return model.heights.get(path) ?? guessHeight(model.state.byPath.get(path));
  }

  private isLoaded(path: OsText): boolean {
    const section = this.sections.get(path);
    return section !== undefined && section.dataset.loading === undefined;
  }

  /** Returns the lists whose rows were not as tall as guessed. */
  private measure(): RowList[] {
    for (const [path, section] of this.sections) this.model.heights.set(path, section.getBoundingClientRect().height);
    return [...this.lists.values()].filter(({ layout, element }) => layout.measure(element));
  }

  /** Whether the place's rows are yet to come. A file that is being rewritten is empty for a moment. */
  private isWaiting({ path, row, layout }: ScrollPlace): boolean {
    const now = this.lists.get(path)?.layout;
    if (!now) return row !== undefined && !this.isLoaded(path);
    return row !== undefined && now.sides.new.length === 0 && Boolean(layout?.sides.new.length);
  }

  /** The same place in the rows that its file has now. */
  private relocate(place: ScrollPlace): ScrollPlace {
    const { path, seen, row, layout: before } = place;
    const layout = this.lists.get(path)?.layout;
    if (layout === before || this.isWaiting(place)) return place;
    if (!layout) return { path, top: Math.max(0, place.top), seen: [] };

    const { rows, sides } = layout;
    let found: { row: { top: number }; index: number } | null | undefined;
    if (before?.sides === sides && row) {
      const keys = new Map(seen.flatMap((it) => before.rows.slice(it.index, it.index + 1).map((r) => [keyOf(r), it])));
      const index = rows.findIndex((each) => keys.has(keyOf(each)));
      const same = rows[index] && keys.get(keyOf(rows[index]));
      found = same && { row: same, index };
    } else if (before && before.sides !== sides) {
      const contentAt = (index: number): string | null => (rows[index] ? contentOf(rows[index], sides) : null);
      const key = currentStop(this.model.state)?.key;
      const current = seen.filter(({ index }) => key !== undefined && before.rows[index]?.stop === key);
      found = relocateRows(current, rows.length, contentAt) ?? relocateRows(seen, rows.length, contentAt);
    }
    const unmoved = row && { index: clamp(row.index, 0, Math.max(0, rows.length - 1)), top: row.top };
    return { ...place, layout, seen: [], row: found ? { index: found.index, top: found.row.top } : unmoved };
  }

  /** Scrolls to the place as nearly as can be, and gives it with where its file then starts. */
  private hold(place: ScrollPlace): ScrollPlace {
    const [{ element }, section, list] = [this, this.sections.get(place.path), this.lists.get(place.path)];
    if (!element || !section) return place;
    const isWaiting = this.isWaiting(place);
    const off =
      place.row && list && !isWaiting
        ? this.topOf(list.element) + list.layout.topOf(place.row.index) - place.row.top
        : this.topOf(section) - (isWaiting ? Math.max(0, place.top) : place.top);
    // Setting it ends a smooth scroll.
    if (Math.abs(off) >= 1) element.scrollTop += off;
    return place.row ? { ...place, top: this.topOf(section) } : place;
  }

  /** The files on screen, with their tops. Those that are not drawn go by their guessed heights. */
  private filesWithin({ path, top }: ScrollPlace, margin: number): { path: OsText; top: number; bottom: number }[] {
    const section = this.sections.get(path);
    let [index, at] = [this.indexes.get(path) ?? 0, section ? this.topOf(section) : top];
    while (index > 0 && at > -margin) at -= this.heightOf(--index);
    const files = [];
    for (; index < this.paths.length && at < this.height + margin; index++) {
      const bottom = at + this.heightOf(index);
      if (bottom > -margin || index === this.paths.length - 1)
        files.push({ path: this.paths[index] ?? "", top: at, bottom });
      at = bottom;
    }
    return files;
  }

  /** What to hold still from now on: the current file if it shows, or else the first that has loaded. */
  private locate(from: ScrollPlace): ScrollPlace {
    const files = this.filesWithin(from, 0);
    const loaded = files.filter(({ path, bottom }) => bottom > HEADING && this.isLoaded(path));
    const { path, top } =
      loaded.find(({ path }) => path === this.model.state.file?.path) ?? loaded[0] ?? files[0] ?? from;
    const list = this.lists.get(path);
    if (!list) return { path, top, seen: [] };
    const { layout } = list;
    const seen = this.rowsOnScreen(list).map(({ index, row, top }) => ({
      index,
      top,
      content: contentOf(row, layout.sides),
    }));
    const [first] = seen;
    return { path, top, seen, layout, row: first && top < 0 ? { index: first.index, top: first.top } : undefined };
  }

  private rowsOnScreen({
    layout,
    element,
  }: RowList): { index: number; row: RowLayout["rows"][0]; top: number; bottom: number }[] {
    const start = this.topOf(element);
    const first = layout.indexAt(-start);
    return layout.rows
      .slice(first, layout.indexAt(this.height - start) + 1)
      .map((row, offset) => {
        const index = first + offset;
        return { index, row, top: start + layout.topOf(index), bottom: start + layout.topOf(index + 1) };
      })
      .filter(({ top }) => top < this.height);
  }

  /** The place that shows what has been asked for. It is not met for good until its file has loaded. */
  private wanted(path: OsText, place: ScrollPlace): { place: ScrollPlace; isMet: boolean } {
    const { met, state, revealsFile } = this.model;
    const list = this.lists.get(path);
    const target = list?.target && list.target.step !== met.step ? list.target : undefined;
    if (met.reveal === state.reveal && !target) return { place, isMet: true };
    const atTop = { place: { path, top: 0, seen: [], layout: list?.layout }, isMet: this.isLoaded(path) };
    const section = this.sections.get(path);
    if (!list || !section) return atTop;

    const { layout } = list;
    const key = currentStop(state)?.key;
    const first = target?.index ?? layout.rows.findIndex(({ stop }) => stop === key);
    if (first < 0) return atTop;
    const last = target?.index ?? layout.rows.findLastIndex(({ stop }) => stop === key);
    const [start, lowest] = [this.topOf(list.element), this.height - TOAST_ROOM];
    const [top, bottom] = [start + layout.topOf(first), start + layout.topOf(last + 1)];
    const inFile = top - this.topOf(section);
    const isClear = top >= Math.min(inFile, HEADING + HEIGHTS.header) && bottom <= lowest;
    if (isClear && (target || !revealsFile)) return { place, isMet: true };
    const landing = target ? this.height / 3 : LANDING;
    if (inFile <= (revealsFile && !target ? lowest - HEIGHTS.line : landing + HEIGHTS.gap)) return atTop;
    return { place: { ...atTop.place, row: { index: first, top: Math.round(landing) } }, isMet: true };
  }

  /** Draws what is near the screen. True if that was drawn already. */
  private draw(place: ScrollPlace, surprised: RowList[]): boolean {
    const files = this.filesWithin(place, this.margin.files);
    const indexes = [place, ...files].map(({ path }) => this.indexes.get(path) ?? 0);
    const [from, to] = [Math.min(...indexes), Math.max(...indexes) + 1];
    const drawn: Drawn = { paths: this.paths.slice(from, to), before: 0, after: 0 };
    for (let index = 0; index < from; index++) drawn.before += this.heightOf(index);
    for (let index = to; index < this.paths.length; index++) drawn.after += this.heightOf(index);

    const work: (() => void)[] = [];
    const { paths, before, after } = this.store.getState();
    if (before !== drawn.before || after !== drawn.after || paths.join("\n") !== drawn.paths.join("\n")) {
      work.push(() => {
        if (!this.isDragged) this.model.loader.show(drawn.paths);
        this.store.setState(drawn);
      });
    }
    for (const list of this.lists.values()) {
      const { layout, range } = list;
      const start = this.topOf(list.element);
      const first = Math.floor(layout.indexAt(-start - this.margin.rows) / BATCH) * BATCH;
      const reach = this.height + this.margin.rows - start;
      const end = reach > 0 ? Math.ceil((layout.indexAt(reach) + 1) / BATCH) * BATCH : 0;
      if (first !== range[0] || end !== range[1] || surprised.includes(list)) work.push(() => list.draw([first, end]));
    }
    if (work.length > 0) flushSync(() => work.forEach((each) => each()));
    return work.length === 0;
  }

  /** Notes what is on screen. Once the reader has scrolled the current change away, the first that shows takes over. */
  private look(hasScrolled: boolean): void {
    const { model, height } = this;
    const { cursor, chosen } = model.state;
    const onScreen: ReviewModel["onScreen"] = { stops: new Set(), open: new Set(), files: new Map() };
    const candidates: { path: OsText; stop?: Stop }[] = [];
    for (const { path, top, bottom } of model.place ? this.filesWithin(model.place, 0) : []) {
      if (bottom < HEADING || top > height - HEADING) continue;
      onScreen.files.set(path, top >= -1 && bottom <= height + 2 ? "whole" : "part");
      const list = this.lists.get(path);
      if (!list) {
        const shown = Math.min(bottom, height) - Math.max(top, 0);
        if (shown >= Math.min(bottom - top, height) / 2) candidates.push({ path });
        continue;
      }
      const keys = new Set<string>();
      for (const { row, top, bottom } of this.rowsOnScreen(list)) {
        const isLegible = bottom - HEIGHTS.line / 2 > HEADING && top + HEIGHTS.line / 2 < height;
        if (row.stop === null || !isLegible || !showsChange(row) || !list.isReady(row.stop)) continue;
        keys.add(row.stop);
        onScreen.stops.add(row.stop);
        if (row.type === "line" || (row.type === "fold" && row.isOpen)) onScreen.open.add(row.stop);
        if (row.type === "card") onScreen.stops.add(row.change.id);
        if (row.type === "line" && row.block) onScreen.stops.add(row.block.hunk);
      }
      const stops = hasScrolled && keys.size > 0 ? planFor(model.fileAt(path), model.state)?.stops : undefined;
      for (const stop of stops ?? []) if (keys.has(stop.key) && isDecidable(stop)) candidates.push({ path, stop });
    }
    model.onScreen = onScreen;

    if (!hasScrolled || chosen || !cursor) return;
    const current = currentStop(model.state);
    if (candidates.some(({ path, stop }) => path === cursor.path && (!stop || stop === current))) return;
    const [next] = candidates;
    const [firstFile] = onScreen.files.keys();
    if (next?.stop) model.point(cursorOn(next.path, next.stop));
    else if (next) model.pointAtFile(next.path);
    else if (firstFile !== undefined && !onScreen.files.has(cursor.path)) model.pointAtFile(firstFile);
  }
}
