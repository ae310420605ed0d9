import { concatBytes } from "../../host/bytes";

/** A piece this large has more behind it. */
const FLOOD_BYTES = 32 << 10;
/** As long as xterm.js parses before it draws. */
const GATHER_MS = 12;

interface Screen {
  write(bytes: Uint8Array): void;
  /** Calls back when all that has been written is parsed. */
  whenParsed(then: () => void): void;
  /** A long write holds up the whole page, so it is only for a screen that the user is waiting on. */
  isAwaited(): boolean;
}

/**
 * Joins the pieces of a flood, as many as the link's flow control lets through. xterm.js stops to draw after 12 ms of
 * parsing, but only between writes, and a frame can take twice as long: piece by piece, most of the time goes to
 * drawing lines that nobody could read.
 */
export class FloodBuffer {
  private waiting: { bytes: Uint8Array; done: () => void }[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly screen: Screen) {}

  push(bytes: Uint8Array, done: () => void): void {
    if (bytes.length >= FLOOD_BYTES && this.screen.isAwaited())
      this.timer ??= setTimeout(() => this.flush(), GATHER_MS);
    if (this.timer !== undefined) return void this.waiting.push({ bytes, done });
    this.screen.write(bytes);
    this.screen.whenParsed(done);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const batch = this.waiting.splice(0);
    // Reported as its turn comes, so that the next batch travels while this one is parsed.
    this.screen.whenParsed(() => batch.forEach(({ done }) => done()));
    this.screen.write(concatBytes(batch.map(({ bytes }) => bytes)));
  }
}
