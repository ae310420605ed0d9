import { create, type StoreApi, type UseBoundStore } from "zustand";
import { EngineError, toEngineError } from "./error";
import { openEngineLink, type Link } from "./link";
import type { EngineError as WireError, Event, Methods } from "./protocol";

export type ConnectionState =
  | { status: "connecting" | "connected" | "reconnecting" }
  /** Nothing more is tried until `reconnect` is called. */
  | { status: "failed"; error: EngineError };

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Reply<M extends Method> = Methods[M]["reply"];

/** The requests and events of one host's engine. */
export interface Connection {
  /** The host's name, which no other connection has. */
  host: string;
  useConnection: UseBoundStore<StoreApi<{ connection: ConnectionState }>>;
  /** Sends a request. It waits while the engine starts, and rejects with an `EngineError`. */
  call: <M extends Method>(method: M, params: Params<M>) => Promise<Reply<M>>;
  /** Sends the requests made so far. Otherwise they go together, which in a handler is after React has drawn. */
  sendCalls: () => void;
  /** Passes on every event until the returned function is called. */
  onEvent: (listener: (event: Event) => void) => () => void;
  /** Says that the engine is back. Events were missed meanwhile, so everything must be fetched again. */
  onReconnect: (listener: () => void) => () => void;
  reconnect: () => void;
}

type Incoming =
  { reply: { id: number; value: unknown } } | { failure: { id: number; error: WireError } } | { event: Event };

/** An engine that dies this often within the period is not started again unasked. */
const CRASH_LIMIT = 5;
const CRASH_PERIOD_MS = 30_000;

/** It connects at the first request, and again whenever the link is lost. */
export function createConnection(host: string, openLink: () => Promise<Link>): Connection {
  const useConnection = create<{ connection: ConnectionState }>(() => ({ connection: { status: "connecting" } }));
  const pending = new Map<number, { resolve: (value: never) => void; reject: (error: EngineError) => void }>();
  const eventListeners = new Set<(event: Event) => void>();
  const reconnectListeners = new Set<() => void>();
  let link: Promise<Link> | undefined;
  let lastOpened: Link | undefined;
  let lastId = 0;
  let crashes: number[] = [];

  async function call<M extends Method>(method: M, params: Params<M>): Promise<Reply<M>> {
    link ??= connect();
    // An `await` with the link already open would put the request behind whatever the page is about to draw.
    if (!lastOpened?.isOpen()) lastOpened = await link;
    return request(lastOpened, method, params);
  }

  function sendCalls(): void {
    lastOpened?.flush();
  }

  function onEvent(listener: (event: Event) => void): () => void {
    eventListeners.add(listener);
    return () => eventListeners.delete(listener);
  }

  function onReconnect(listener: () => void): () => void {
    reconnectListeners.add(listener);
    return () => reconnectListeners.delete(listener);
  }

  function reconnect(): void {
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
      const opened = await openLink();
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

  function request<Value>(to: Link, method: Method, params: unknown): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (!to.isOpen()) return reject(lostError());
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
    pending.forEach(({ reject }) => reject(lostError()));
    pending.clear();
    crashes = [...crashes.filter((time) => Date.now() - time < CRASH_PERIOD_MS), Date.now()];
    if (crashes.length < CRASH_LIMIT) return reconnect();
    crashes = [];
    const error = disconnected("Belay’s engine keeps stopping.", "Run `belay doctor` in a terminal to find out why.");
    useConnection.setState({ connection: { status: "failed", error } });
  }

  return { host, useConnection, call, sendCalls, onEvent, onReconnect, reconnect };
}

/** The engine on this machine. */
export const local = createConnection("local", () => openEngineLink(null));
export const { useConnection, call, sendCalls, onEvent, onReconnect, reconnect } = local;

function lostError(): EngineError {
  return disconnected("Belay’s engine stopped before it answered.", "It restarts by itself, so try again.");
}

function disconnected(message: string, hint: string): EngineError {
  return new EngineError({ code: "disconnected", message, hint, paths: [] });
}
