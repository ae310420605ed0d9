import { concatBytes } from "../../host/bytes";

const MARK = "\x1b[?2026";
const BEGIN = `${MARK}h`;
const END = `${MARK}l`;

/** A frame that has not ended by then is shown as it is. */
const MAX_HOLD_MS = 1000;
const MAX_HELD_BYTES = 4 << 20;

const bytewise = new TextDecoder("latin1");

/**
 * Passes output on with each synchronised frame in one piece. xterm.js honours such frames, except that it draws
 * whatever it has whenever the screen scrolls.
 */
export class FrameBuffer {
  private held: Uint8Array[] = [];
  private heldBytes = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;
  /** The end of the last piece, in case it cut a mark in two. */
  private tail = "";

  constructor(private readonly write: (bytes: Uint8Array) => void) {}

  push(bytes: Uint8Array): void {
    const text = this.tail + bytewise.decode(bytes);
    // Searching backwards is many times slower, and most output has no frames.
    const end = text.includes(END) ? text.lastIndexOf(END) : -1;
    const begin = text.indexOf(BEGIN, end + 1);
    const whole = begin < 0 ? bytes.length : Math.max(0, begin - this.tail.length);
    this.tail = text.slice(-MARK.length);

    this.hold(bytes.subarray(0, whole));
    if (end >= 0 || this.timer === undefined) this.flush();
    if (begin >= 0) {
      this.hold(bytes.subarray(whole));
      this.timer ??= setTimeout(() => this.flush(), MAX_HOLD_MS);
    }
    if (this.heldBytes > MAX_HELD_BYTES) this.flush();
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.heldBytes > 0) this.write(concatBytes(this.held));
    this.held = [];
    this.heldBytes = 0;
  }

  private hold(bytes: Uint8Array): void {
    this.held.push(bytes);
    this.heldBytes += bytes.length;
  }
}
