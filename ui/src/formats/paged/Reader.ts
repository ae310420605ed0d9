import { createStore } from "zustand";
import {
  call,
  toEngineError,
  type CompareOptions,
  type Page,
  type PageRow,
  type RowRequest,
  type RowTarget,
  type RowQuery,
  type Versions,
} from "../../host";
import { Viewport, type Align } from "./Viewport";

export interface Cell {
  position: number;
  column: number;
}

export interface ReaderState {
  page: Page | null;
  error: unknown;
  /** How many rows there is room for in the list. */
  extent: number;
  query: RowQuery;
  halted: boolean;
  following: boolean;
  cursor: Cell | null;
  /** The other corner of the selection. */
  anchor: Cell | null;
  /** Which match the cursor is on. */
  ordinal: number | null;
  /** The file has been seen to shrink. */
  restarted: boolean;
}

interface Jump {
  goal: RowTarget;
  align: Align;
  /** Whether the cursor goes there too. */
  points: boolean;
}

const LINE_HEIGHT = 20;
export const ROW_HEIGHT = 28;
/** Fetched beyond each edge, and asked for again when half of it is used up. */
const SPARE_ROWS = 60;
/** While the engine counts or searches, often enough for its progress to look smooth. */
const BUSY_MS = 100;
/** No event tells of a file that is not protected. */
const WATCH_MS = 500;
const END: Jump = { goal: { type: "end" }, align: "end", points: false };

let lastNumber = 0;

/** Keeps the page that is in sight, as the user moves and the file changes. */
export class Reader {
  readonly store;
  readonly viewport: Viewport;
  private readonly number = ++lastNumber;
  private options: CompareOptions | null = null;
  private jump: Jump | null = { goal: { type: "opening" }, align: "start", points: false };
  /** Grows whenever an answer that is on its way would be of no use. */
  private epoch = 0;
  private answered = -1;
  private asking = false;
  private again = false;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly versions: Versions,
    readonly isTable: boolean,
  ) {
    this.viewport = new Viewport(isTable ? ROW_HEIGHT : LINE_HEIGHT, isTable ? ROW_HEIGHT : 0, (byUser) =>
      this.onMove(byUser),
    );
    this.store = createStore<ReaderState>(() => ({
      page: null,
      error: undefined,
      extent: 0,
      query: { text: "", only_matches: isTable, levels: [], sort: null },
      halted: false,
      following: false,
      cursor: null,
      anchor: null,
      ordinal: null,
      restarted: false,
    }));
  }

  get state(): ReaderState {
    return this.store.getState();
  }

  /** Reads until the returned function is called. */
  open(options: CompareOptions): () => void {
    this.options = options;
    this.epoch++;
    this.ask();
    return () => {
      this.options = null;
      this.ask();
    };
  }

  rowAt(position: number): PageRow | undefined {
    const { page } = this.state;
    return page?.rows[position - page.first];
  }

  setQuery(change: Partial<RowQuery>): void {
    const { query, cursor, following } = this.state;
    const pointed = cursor && this.rowAt(cursor.position);
    const index = (pointed ?? this.rowAt(this.viewport.store.getState().first + 2))?.index ?? 0;
    const next = { ...query, ...change };
    const searches = Boolean(change.text) && !(this.isTable && next.only_matches);
    const fromTop = change.sort !== undefined || Boolean(change.text);
    this.store.setState({
      query: next,
      halted: false,
      anchor: null,
      ordinal: null,
      cursor: change.sort !== undefined && cursor ? { ...cursor, position: 0 } : fromTop ? null : cursor,
    });
    if (searches) return this.seek({ type: "match", from: null, back: false });
    if (fromTop) this.viewport.show(0, "start");
    const stay: Jump = {
      goal: { type: "row", index },
      align: pointed ? "centre" : "start",
      points: Boolean(pointed),
    };
    this.setJump(fromTop ? null : following ? END : stay);
  }

  halt(halted: boolean): void {
    this.store.setState({ halted });
    this.setJump(this.state.following ? END : null);
  }

  follow(following: boolean): void {
    this.setJump(following ? END : null);
  }

  seek(goal: RowTarget, align: Align = "centre"): void {
    this.store.setState({ halted: false });
    this.setJump({ goal, align, points: true });
  }

  /** To the next match or error: from the cursor if that is in sight, and else from what is. */
  step(type: "match" | "error", by: 1 | -1): void {
    const { cursor, extent } = this.state;
    const { first, count } = this.viewport.store.getState();
    const inSight = cursor && cursor.position >= first && cursor.position < first + count;
    const from = inSight ? cursor.position : by > 0 ? first - 1 : first + count;
    this.seek({ type, from: from >= 0 && from < extent ? from : null, back: by < 0 });
  }

  point(cursor: Cell, extend: boolean = false): void {
    const { anchor, cursor: before } = this.state;
    this.store.setState({ cursor, anchor: extend ? (anchor ?? before) : null, ordinal: null });
    this.viewport.show(cursor.position, "nearest");
    this.onMove(true);
  }

  /** Rows with all of their text. */
  async whole(first: number, count: number): Promise<PageRow[]> {
    const page = await this.read({ first, count, goal: null, whole: true });
    return page?.rows ?? [];
  }

  /** Fetches the page, never twice at once. */
  ask(): void {
    clearTimeout(this.timer);
    this.again = true;
    if (!this.asking) void this.fetchLoop();
  }

  private setJump(jump: Jump | null): void {
    this.jump = jump;
    this.epoch++;
    this.store.setState({ following: jump === END });
    this.ask();
  }

  private onMove(byUser: boolean): void {
    const { page, extent, following } = this.state;
    if (!page || page.provisional) return;
    if (!byUser && following) this.viewport.show(extent - 1, "end");
    const jump = this.viewport.isAtEnd && this.grows(page) ? END : null;
    if (byUser && jump !== this.jump) return this.setJump(jump);
    const { first, count } = this.viewport.store.getState();
    const [from, to] = [Math.max(0, first - SPARE_ROWS / 2), Math.min(page.shown, first + count + SPARE_ROWS / 2)];
    if (from < page.first || to > page.first + page.rows.length) this.ask();
  }

  private grows({ form }: Page): boolean {
    return form.kind === "lines" && !this.versions.scope;
  }

  private async read(part: Omit<RowRequest, "query" | "halted">): Promise<Page | null> {
    const { number: reader, versions, options } = this;
    const { query, halted } = this.state;
    return options && call("read_page", { reader, versions, options, wanted: { query, halted, ...part } });
  }

  private async fetchLoop(): Promise<void> {
    this.asking = true;
    while (this.again) {
      this.again = false;
      const { epoch, jump } = this;
      const sight = this.viewport.store.getState();
      const [first, count] = [Math.max(0, sight.first - SPARE_ROWS), sight.count + 2 * SPARE_ROWS];
      try {
        const page = await this.read({ first, count, goal: jump?.goal ?? null, whole: false });
        if (!page) await call("close_reader", { reader: this.number });
        else if (epoch === this.epoch && this.options) this.take(page, jump);
      } catch (error) {
        if (epoch === this.epoch) this.store.setState({ error });
      }
    }
    this.asking = false;
    if (this.options) this.schedulePoll();
  }

  private schedulePoll(): void {
    const { page, halted, error } = this.state;
    const busy = Boolean(page?.work) && !halted && error === undefined;
    const mayPass = error === undefined || ["stale", "not-found"].includes(toEngineError(error).code);
    if (!mayPass || (!busy && this.versions.scope)) return;
    this.timer = setTimeout(
      () => (this.viewport.isHidden ? this.schedulePoll() : this.ask()),
      busy ? BUSY_MS : WATCH_MS,
    );
  }

  private take(page: Page, jump: Jump | null): void {
    const { page: before, extent: known, cursor, restarted } = this.state;
    // A file that is being counted anew keeps the reader's place meanwhile.
    const recounts = page.work?.task === "counting" && !page.provisional && !jump && this.answered === this.epoch;
    const extent = recounts ? Math.max(known, page.shown) : page.shown;
    this.answered = this.epoch;
    this.store.setState({
      page: JSON.stringify(page) === JSON.stringify(before) ? before : page,
      error: undefined,
      extent,
      cursor: cursor && cursor.position >= extent && !jump?.points ? null : cursor,
      restarted: restarted || (this.grows(page) && page.size < (before?.size ?? 0)),
    });
    this.viewport.setRows(extent);
    if (!jump || jump !== this.jump) return;

    const { found } = page;
    if (found) this.viewport.show(found.position, jump.align);
    if (page.provisional || jump === END || (!found && page.work)) return;
    this.jump = null;
    if (found && jump.points) {
      const column = cursor?.column ?? 0;
      this.store.setState({ cursor: { position: found.position, column }, anchor: null, ordinal: found.ordinal });
    }
    const nearEnd = extent - (found?.position ?? 0) < this.viewport.store.getState().count - 2;
    if (jump.goal.type === "opening" && this.grows(page) && nearEnd) this.follow(true);
  }
}
