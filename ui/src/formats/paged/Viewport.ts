import { createStore } from "zustand";
import { clamp } from "../../shared";
import { MAX_HEIGHT, rescale } from "./scale";

export type Align = "nearest" | "centre" | "start" | "end";

interface VisibleRange {
  /** The first row in sight, and how many there is room for. */
  first: number;
  count: number;
  /** How much higher than their true place rows are drawn. */
  shift: number;
}

const PADDING = 6;
/** Longer than the gap between two turns of the wheel. */
const REST_MS = 200;

/**
 * Scrolls through any number of equal rows. Small moves are always pixel for pixel, and leave the scroll bar a little
 * off; it is put right when they stop.
 */
export class Viewport {
  readonly store = createStore<VisibleRange>(() => ({ first: 0, count: 50, shift: 0 }));
  element: HTMLElement | null = null;
  private rows = 0;
  /** From the top of the list, were it laid out in full. */
  private offset = 0;
  private scrollTop = 0;
  private awaited: (() => void) | null = null;
  private resting: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly rowHeight: number,
    /** The height of a fixed header. */
    private readonly inset: number,
    private readonly onMove: (byUser: boolean) => void,
  ) {}

  /** A ref for the scroller, whose only child holds the rows. */
  readonly attach = (element: HTMLElement | null): (() => void) | undefined => {
    if (!element) return;
    this.element = element;
    this.setRows(this.rows);
    this.awaited?.();
    this.awaited = null;
    const observer = new ResizeObserver(() => {
      this.place(this.offset);
      this.onMove(false);
    });
    observer.observe(element);
    element.addEventListener("scroll", this.onScroll);
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", this.onScroll);
      clearTimeout(this.resting);
      this.element = null;
    };
  };

  get isAtEnd(): boolean {
    return this.offset > this.range(this.height) - this.rowHeight / 2;
  }

  /** Behind another session's review, or in a window that is not on screen. */
  get isHidden(): boolean {
    return document.hidden || Boolean(this.element?.closest("[data-behind]"));
  }

  setRows(rows: number): void {
    this.rows = rows;
    const list = this.element?.firstElementChild;
    if (!(list instanceof HTMLElement)) return;
    // A move that has not been heard of yet would be undone.
    this.onScroll();
    list.style.height = `${Math.min(this.height, MAX_HEIGHT)}px`;
    this.place(this.offset);
  }

  show(position: number, align: Align): void {
    if (!this.element) return void (this.awaited = () => this.show(position, align));
    const start = position * this.rowHeight;
    const end = start + this.rowHeight + this.inset + PADDING - this.element.clientHeight;
    const nearest = clamp(this.offset, end, start);
    const centre = nearest === this.offset ? nearest : (start + end) / 2;
    this.place({ nearest, centre, start: start - 2 * this.rowHeight, end }[align]);
  }

  topOf(position: number, shift: number): number {
    return this.inset + position * this.rowHeight - shift;
  }

  private get height(): number {
    return this.inset + this.rows * this.rowHeight + PADDING;
  }

  private range(height: number): number {
    return Math.max(0, height - (this.element?.clientHeight ?? 0));
  }

  private get ranges(): [full: number, drawn: number] {
    return [this.range(this.height), this.range(Math.min(this.height, MAX_HEIGHT))];
  }

  private readonly onScroll = (): void => {
    if (!this.element || this.element.scrollTop === this.scrollTop) return;
    const { scrollTop, clientHeight } = this.element;
    const [full, drawn] = this.ranges;
    const moved = scrollTop - this.scrollTop;
    const isSmall = Math.abs(moved) <= 2 * clientHeight && scrollTop > 0 && scrollTop < drawn;
    this.offset = isSmall ? this.offset + moved : rescale(scrollTop, drawn, full);
    this.scrollTop = scrollTop;
    this.publish();
    this.onMove(true);
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.setRows(this.rows), REST_MS);
  };

  private place(offset: number): void {
    if (!this.element) return;
    const [full, drawn] = this.ranges;
    this.offset = Math.round(clamp(offset, 0, full));
    const scrollTop = rescale(this.offset, full, drawn);
    // Setting it would end a smooth scroll.
    if (Math.abs(scrollTop - this.element.scrollTop) >= 1) this.element.scrollTop = scrollTop;
    this.scrollTop = this.element.scrollTop;
    this.publish();
  }

  private publish(): void {
    this.store.setState({
      first: Math.floor(this.offset / this.rowHeight),
      count: Math.ceil(((this.element?.clientHeight ?? 0) - this.inset) / this.rowHeight) + 1,
      shift: Math.round(this.offset - this.scrollTop),
    });
  }
}
