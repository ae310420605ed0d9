import type { Terminal as Xterm } from "@xterm/xterm";
import { call, type Attach, type Size } from "../../host";
import { concatBytes } from "../../host/bytes";
import { openEngineLink, type Link } from "../../host/link";
import { FloodBuffer } from "./FloodBuffer";
import { FrameBuffer } from "./FrameBuffer";

/** One connection between a screen and a terminal in the engine. */
export interface Attachment {
  /** Dropped before the replay is drawn, when it could only be the screen's answers to old output. */
  input(bytes: Uint8Array): void;
  resize(size: Size): void;
  setWatched: Link["setWatched"];
  /** It writes nothing more to the screen, but still takes input. */
  mute(): void;
  /** Resolves once its input has been sent. */
  close(): Promise<void>;
}

interface Options {
  /** The one whose place this takes, with no key lost or out of order. */
  before?: Attachment;
  /** The replay is about to replace what the screen has. */
  onReplaying: () => void;
  onReplayed: () => void;
  onEnd: () => void;
}

const RESET = new TextEncoder().encode("\x1bc\x1b[?25h");
/** With no program to take them, the cursor is hidden and the mouse selects text again. */
const AFTER_EXIT = "\x1b[?25l\x1b[?1000l";
/** A replay up to this size is written in one piece, so that no frame shows it half drawn. */
const GATHERED_BYTES = 4 << 20;

/** Draws the terminal's history and screen at the size they have in the engine, then carries on live. */
export async function attach(
  wanted: Attach,
  screen: Pick<Xterm, "write" | "resize" | "textarea">,
  { before, onReplaying, onReplayed, onEnd }: Options,
): Promise<Attachment> {
  const link: Link = await openEngineLink(wanted);
  if (!link.attached) throw new Error("The engine did not attach the terminal.");
  let { size, replay_bytes: unread } = link.attached;
  const gatherUntil = Math.max(0, unread - GATHERED_BYTES);
  let gathered: Uint8Array[] | null = [RESET];
  /** Set once the replay is drawn. */
  let inputsTurn: Promise<void> | undefined;
  let muted = false;

  function startReplay(): void {
    if (muted) return;
    onReplaying();
    screen.resize(size.cols, size.rows);
  }

  function finishReplay(): void {
    if (muted) return;
    inputsTurn = Promise.resolve(before?.close());
    onReplayed();
  }

  function replay(bytes: Uint8Array): void {
    unread -= bytes.length;
    if (gathered) {
      gathered.push(bytes);
      if (unread > gatherUntil) return;
      before?.mute();
      // In the stream, so that it comes after whatever an earlier attachment left unparsed.
      screen.write("", startReplay);
    }
    screen.write(concatBytes(gathered ?? [bytes]), unread === 0 ? finishReplay : undefined);
    gathered = null;
  }

  const frames = new FrameBuffer((bytes) => muted || screen.write(bytes));
  const backlog = new FloodBuffer({
    write(bytes) {
      if (muted) return;
      const old = bytes.subarray(0, unread);
      if (old.length > 0) replay(old);
      frames.push(bytes.subarray(old.length));
    },
    whenParsed: (then) => screen.write("", then),
    isAwaited: () => !gathered && document.activeElement === screen.textarea,
  });
  if (unread === 0) replay(new Uint8Array());
  link.read(
    (bytes, done) => backlog.push(bytes, done),
    () => {
      if (muted) return;
      backlog.flush();
      frames.flush();
      screen.write(AFTER_EXIT, () => muted || onEnd());
    },
  );

  return {
    input: (bytes) => void inputsTurn?.then(() => link.write(bytes)),
    resize(now) {
      if (!inputsTurn || !link.isOpen() || (now.cols === size.cols && now.rows === size.rows)) return;
      size = now;
      // It fails only if the terminal or the engine has just gone, which the stream's end reports.
      call("resize_terminal", { terminal: wanted.terminal, size }).catch(() => {});
    },
    setWatched: (isWatched) => link.setWatched(isWatched),
    mute: () => void (muted = true),
    async close() {
      muted = true;
      await inputsTurn;
      await link.close();
    },
  };
}
