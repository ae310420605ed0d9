import { create } from "zustand";
import { EngineError, toEngineError } from "./error";
import { openEngineLink, type Link } from "./link";
import type { Event, Methods, EngineError as WireError } from "./protocol";

export type ConnectionState =
  | { status: "connecting" | "connected" | "reconnecting" }
  /** Nothing more is tried until `reconnect` is called. */
  | { status: "failed"; error: EngineError };

export const useConnection = create<{ connection: ConnectionState }>(() => ({ connection: { status: "connecting" } }));

type Incoming =
  { reply: { id: number; value: unknown } } | { failure: { id: number; error: WireError } } | { event: Event };

/** An engine that dies this often within the period is not started again unasked. */
const CRASH_LIMIT = 5;
const CRASH_PERIOD_MS = 30_000;

const pending = new Map<number, { resolve: (value: never) => void; reject: (error: EngineError) => void }>();
const eventListeners = new Set<(event: Event) => void>();
const reconnectListeners = new Set<() => void>();
let link: Promise<Link> | undefined;
let lastOpened: Link | undefined;
let lastId = 0;
let crashes: number[] = [];

/** Asks the engine. It waits while the engine starts, and rejects with an `EngineError`. */
export async function call<M extends keyof Methods>(
  method: M,
  params: Methods[M]["params"],
): Promise<Methods[M]["reply"]> {
  link ??= connect();
  // Waiting for nothing would put the request behind whatever the page is about to draw.
  if (!lastOpened?.isOpen()) lastOpened = await link;
  return request(lastOpened, method, params);
}

/** Calls made in one breath are sent together once it ends, which in a handler is after React has drawn. Or now. */
export function sendCalls(): void {
  lastOpened?.flush();
}

/** Hears every event until the returned function is called. */
export function onEvent(listener: (event: Event) => void): () => void {
  eventListeners.add(listener);
  return () => eventListeners.delete(listener);
}

/** Hears that the engine is back. Events were missed meanwhile, so ask for everything again. */
export function onReconnect(listener: () => void): () => void {
  reconnectListeners.add(listener);
  return () => reconnectListeners.delete(listener);
}

export function reconnect(): void {
  useConnection.setState({ connection: { status: "reconnecting" } });
  link = connect();
  link.then(
    () => reconnectListeners.forEach((listener) => listener()),
    // The state carries the error.
    () => {},
  );
}

function connect(): Promise<Link> {
  const opening = open();
  // First in line, and the engine subscribes before it reads on, so other requests need not wait for the answer.
  opening
    .then((opened) => request(opened, "subscribe", {}))
    .then(
      () => useConnection.setState({ connection: { status: "connected" } }),
      // It can only fail with the link, which sets the state.
      () => {},
    );
  return opening;
}

async function open(): Promise<Link> {
  try {
    const opened = await openEngineLink(null);
    const decoder = new TextDecoder();
    let partial = "";
    opened.read((bytes, done) => {
      done();
      const lines = decoder.decode(bytes, { stream: true }).split("\n");
      lines[0] = partial + (lines[0] ?? "");
      partial = lines.pop() ?? "";
      lines.forEach((line) => receive(JSON.parse(line) as Incoming));
    }, onLost);
    return opened;
  } catch (thrown) {
    const error = toEngineError(thrown);
    useConnection.setState({ connection: { status: "failed", error } });
    throw error;
  }
}

function request<Reply>(to: Link, method: keyof Methods, params: unknown): Promise<Reply> {
  return new Promise((resolve, reject) => {
    if (!to.isOpen()) return reject(lost());
    lastId += 1;
    pending.set(lastId, { resolve, reject });
    to.write(new TextEncoder().encode(`${JSON.stringify({ id: lastId, method, params })}\n`));
  });
}

function receive(incoming: Incoming): void {
  if ("event" in incoming) {
    eventListeners.forEach((listener) => listener(incoming.event));
  } else if ("reply" in incoming) {
    pending.get(incoming.reply.id)?.resolve(incoming.reply.value as never);
    pending.delete(incoming.reply.id);
  } else {
    pending.get(incoming.failure.id)?.reject(new EngineError(incoming.failure.error));
    pending.delete(incoming.failure.id);
  }
}

function onLost(): void {
  pending.forEach(({ reject }) => reject(lost()));
  pending.clear();
  crashes = [...crashes.filter((time) => Date.now() - time < CRASH_PERIOD_MS), Date.now()];
  if (crashes.length < CRASH_LIMIT) return reconnect();
  crashes = [];
  const error = disconnected("Belay’s engine keeps stopping.", "Run `belay doctor` in a terminal to find out why.");
  useConnection.setState({ connection: { status: "failed", error } });
}

function lost(): EngineError {
  return disconnected("Belay’s engine stopped before it answered.", "It restarts by itself, so try again.");
}

function disconnected(message: string, hint: string): EngineError {
  return new EngineError({ code: "disconnected", message, hint, paths: [] });
}
