import { Channel, invoke } from "@tauri-apps/api/core";
import { concatBytes } from "./bytes";
import { toEngineError } from "./error";
import type { Attach, Attached } from "./protocol";

/** A socket to the engine, relayed by the desktop process. */
export interface Link {
  /** Set on a terminal's link. */
  attached: Attached | null;
  /** Starts reading. The relay pauses while too many bytes have not been reported as `done`. */
  read(onData: (bytes: Uint8Array, done: () => void) => void, onEnd: () => void): void;
  write(bytes: Uint8Array): void;
  /** Starts to send what has been written, without waiting for more. */
  flush(): void;
  /** While nobody looks, output comes about once a second, unless there is a lot. */
  setWatched(isWatched: boolean): void;
  isOpen(): boolean;
  /** Nothing more is read or taken. It resolves once all that was written before has been sent. */
  close(): Promise<void>;
}

/** Short text comes as a string, which is the quicker way. */
type Message = ArrayBuffer | string;

/** Well under the relay's window, or both sides would wait for each other. */
const ACKNOWLEDGE_BYTES = 64 << 10;

/** Opens a link for requests, starting the engine if need be, or one for a terminal's bytes. */
export async function openEngineLink(attach: Attach | null): Promise<Link> {
  const early: Message[] = [];
  const output = new Channel<Message>((message) => early.push(message));
  const { id, attached } = await invoke<{ id: number; attached: Attached | null }>("link_open", {
    attach,
    output,
  }).catch((thrown: unknown) => Promise.reject(toEngineError(thrown)));

  let open = true;
  let [watched, watchChanges] = [true, 0];
  let unacknowledged = 0;
  const unsent: Uint8Array[] = [];
  let sending: Promise<unknown> | undefined;

  function acknowledge(bytes: number): void {
    unacknowledged += bytes;
    if (!open || unacknowledged < ACKNOWLEDGE_BYTES) return;
    void invoke("link_acknowledge", { id, bytes: unacknowledged });
    unacknowledged = 0;
  }

  // One write is in flight at a time, which keeps input in order.
  function flush(): void {
    if (sending || unsent.length === 0) return;
    sending = invoke("link_write", concatBytes(unsent.splice(0)), { headers: { link: String(id) } }).finally(() => {
      sending = undefined;
      flush();
    });
  }

  async function close(): Promise<void> {
    if (!open) return;
    open = false;
    flush();
    while (sending) await sending;
    void invoke("link_close", { id });
  }

  return {
    attached,
    close,
    flush,
    setWatched(isWatched) {
      if (open && isWatched !== watched) void invoke("link_watch", { id, count: ++watchChanges, isWatched });
      watched = isWatched;
    },
    isOpen: () => open,
    read(onData, onEnd) {
      output.onmessage = (message) => {
        if (!open) return;
        const bytes = typeof message === "string" ? new TextEncoder().encode(message) : new Uint8Array(message);
        if (bytes.length > 0) return onData(bytes, () => acknowledge(bytes.length));
        void close();
        onEnd();
      };
      early.splice(0).forEach(output.onmessage);
    },
    write(bytes) {
      if (!open) return;
      unsent.push(bytes);
      // What is written in the same task goes along, and need not wait for this write's round trip.
      queueMicrotask(flush);
    },
  };
}
