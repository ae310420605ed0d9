import type { Terminal as Xterm } from "@xterm/xterm";
import { findTerminal, isLive, refreshSessions, useAppearance } from "../../data";
import type { Size } from "../../host";
import { attach, type Attachment } from "./attachment";
import { shrinkParser } from "./internals";

/** After a stream ends, the engine gets this long to note whether its program has exited. */
const REATTACH_DELAY_MS = 400;
/** Enough to fill a screen that turns out taller than the engine's. */
const SHORT_HISTORY = 30;
/** By then the screen has been painted, and someone who steps through sessions has gone on. */
const LOAD_HISTORY_AFTER_MS = 120;

const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

/** How much history a screen has: all of it, the last lines and whatever follows, or only ever the last lines. */
export type HistoryDepth = "whole" | "recent" | "short";

interface Listeners {
  /** With how many lines the reader had scrolled back before the screen was drawn anew. */
  onReplayed: (scrolledBack: number) => void;
  onFailure: (error: unknown) => void;
}

/**
 * Keeps a screen attached to its terminal. A line of history takes over 1 kB in xterm.js, so a screen out of sight
 * can make do with the last few, and get the rest from the engine when it is shown.
 */
export class Feed {
  /** While true, the screen must keep its size, and what scrolls by is old. */
  isReplaying = true;
  private live: Attachment | undefined;
  /** Unset while one is being opened. */
  private latest: Attachment | undefined;
  /** What the user has typed and pasted while no attachment could take it. Unset while one can. */
  private early: (() => void)[] | undefined = [];
  private isShown = false;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private closed = false;

  constructor(
    private readonly terminal: string,
    private readonly xterm: Xterm,
    public depth: HistoryDepth,
    private readonly listeners: Listeners,
  ) {
    xterm.onData((text) => {
      // A replay that turns these on sets one off, though the focus has not moved.
      if (!this.isReplaying || !FOCUS_REPORTS.includes(text)) this.send(new TextEncoder().encode(text));
    });
    xterm.onBinary((text) => this.send(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
    void this.attach(depth);
  }

  /** Gives input now or, in its order, once the screen is attached and knows the program's modes. */
  whenLive(give: () => void): void {
    if (this.early) this.early.push(give);
    else give();
  }

  resize(size: Size): void {
    this.live?.resize(size);
  }

  /** A screen on show gets its whole history soon. */
  setShown(isShown: boolean): void {
    this.isShown = isShown;
    this.live?.setWatched(isShown);
    clearTimeout(this.timer);
    if (isShown && this.depth !== "whole" && this.isAttached())
      this.timer = setTimeout(() => void this.attach("whole"), LOAD_HISTORY_AFTER_MS);
  }

  /** Lets go of the older history, unless someone is reading it. */
  shorten(): void {
    const { viewportY, baseY } = this.xterm.buffer.active;
    const isRead = this.isShown || viewportY < baseY || this.xterm.hasSelection();
    if (this.depth !== "short" && this.isAttached() && !isRead) void this.attach("short");
  }

  /** xterm.js forgets the program's scrolling region when this changes, so it is best followed by a replay. */
  limitHistory(): void {
    const { terminal_scrollback: most } = useAppearance.getState();
    this.xterm.options.scrollback = this.depth === "short" ? Math.min(most, SHORT_HISTORY) : most;
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
    for (const attachment of [this.live, this.latest]) void attachment?.close();
  }

  private send(bytes: Uint8Array): void {
    this.whenLive(() => this.live?.input(bytes));
  }

  private isAttached(): boolean {
    return this.live !== undefined && this.live === this.latest;
  }

  /** The attachment before it goes on drawing, and taking keys, until this one can. */
  private async attach(depth: HistoryDepth): Promise<void> {
    const { terminal, xterm, listeners, live: before } = this;
    let scrolledBack = 0;
    this.latest = undefined;
    try {
      const attachment = await attach({ terminal, history: depth === "whole" ? null : SHORT_HISTORY }, xterm, {
        onReplaying: () => {
          scrolledBack = xterm.buffer.active.baseY - xterm.buffer.active.viewportY;
          Object.assign(this, { depth, isReplaying: true });
          this.limitHistory();
        },
        onReplayed: () => {
          if (depth === "short") shrinkParser(xterm);
          if (depth === "recent" && xterm.buffer.normal.baseY < SHORT_HISTORY) this.depth = "whole";
          this.live = this.latest;
          this.isReplaying = false;
          this.setShown(this.isShown);
          listeners.onReplayed(scrolledBack);
          const { early } = this;
          this.early = undefined;
          early?.forEach((give) => give());
        },
        onEnd: () => {
          this.early ??= [];
          setTimeout(() => void this.reattach(attachment), REATTACH_DELAY_MS);
        },
        before,
      });
      this.latest = attachment;
      if (this.closed) void attachment.close();
    } catch (error) {
      await refreshSessions();
      if (this.stillRuns()) listeners.onFailure(error);
    }
  }

  /** The engine drops a viewer that falls too far behind, and the program goes on. */
  private async reattach(ended: Attachment): Promise<void> {
    await refreshSessions();
    if (ended === this.latest && this.stillRuns()) await this.attach(this.depth);
  }

  private stillRuns(): boolean {
    const terminal = findTerminal(this.terminal);
    return !this.closed && terminal !== undefined && isLive(terminal);
  }
}
