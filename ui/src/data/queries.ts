// The one cache of what engines have answered, keyed by host, request and parameters.

import {
  notifyManager,
  QueryClient,
  QueryObserver,
  type Query,
  type QueryObserverOptions,
} from "@tanstack/react-query";
import {
  EngineError,
  local,
  toEngineError,
  type Connection,
  type Event,
  type Method,
  type Params,
  type Reply,
  type SessionId,
} from "../host";
import { coalesce } from "../shared/coalesce";
import { invalidates, RULES, type Rule } from "./invalidation";

// It is never mounted, so it refetches on neither focus nor a change of network: only events say what has changed.
export const queryClient = new QueryClient({
  defaultOptions: {
    // An answer goes with its last reader, so a dialog never opens on an old one.
    queries: { staleTime: Infinity, gcTime: 0, retry: false, networkMode: "always" },
  },
});

// The library's timer would put an answer on screen a task later.
notifyManager.setScheduler(queueMicrotask);

export type EngineQuery<Value> = QueryObserverOptions<Value, EngineError>;

export interface QuerySettings<Value> extends Pick<
  EngineQuery<Value>,
  "gcTime" | "initialData" | "refetchInterval" | "structuralSharing"
> {
  connection?: Connection;
  /** Whose events concern it, if its parameters do not say. */
  session?: SessionId;
  /** Makes the answer this reader's alone. No event refetches it. */
  owner?: string;
  /** Takes the place of the plain request. Once `signal()` has been called, the fetch ends with its last reader. */
  fetch?: (context: {
    call: Connection["call"];
    previous: Value | undefined;
    signal: () => AbortSignal;
  }) => Promise<Value>;
}

export function engineQuery<M extends Method, Value = Reply<M>>(
  method: M,
  params: Params<M> | null,
  { connection = local, session, owner, fetch, ...options }: QuerySettings<Value> = {},
): EngineQuery<Value> {
  const { host, call } = connection;
  return {
    ...options,
    queryKey: [host, method, params, owner],
    enabled: params !== null,
    meta: {
      rule: owner ? undefined : RULES[method],
      session: session ?? (params as { session?: SessionId } | null)?.session,
    },
    async queryFn(context) {
      listenTo(connection);
      const previous = queryClient.getQueryData<Value>(context.queryKey);
      const answer = fetch?.({ call, previous, signal: () => context.signal }) ?? call(method, params as Params<M>);
      return (await answer.catch((thrown: unknown) => Promise.reject(toEngineError(thrown)))) as Value;
    },
  };
}

/** Passes on each answer and each failure, from outside React, until the returned function is called. */
export function subscribe<Value>(
  query: EngineQuery<Value>,
  onAnswer: (value: Value) => void,
  onError: (error: EngineError) => void = () => {},
): () => void {
  const observer = new QueryObserver(queryClient, {
    ...query,
    notifyOnChangeProps: ["data", "dataUpdatedAt", "error"],
  });
  function report(): void {
    const { data, error } = observer.getCurrentResult();
    if (error) onError(error);
    else if (data !== undefined) onAnswer(data);
  }
  // Another reader may have the answer already.
  queueMicrotask(() => observer.hasListeners() && report());
  return observer.subscribe(report);
}

/** Resolves with an answer to a request that was sent no earlier than this call. */
export async function fetchFresh<Value>(options: EngineQuery<Value>): Promise<Value> {
  const query = queryClient.getQueryCache().build(queryClient, options);
  await refetchersOf(query as unknown as Query).now();
  if (query.state.error) throw query.state.error;
  return query.state.data as Value;
}

/** As `fetchFresh`, for an answer whose readers show it, or its failure. */
export async function refetch<Value>(query: EngineQuery<Value>): Promise<void> {
  await fetchFresh(query).catch(() => {});
}

const listening = new WeakSet<Connection>();

function listenTo(connection: Connection): void {
  if (listening.has(connection)) return;
  listening.add(connection);
  connection.onEvent((event) => invalidate(connection, event));
  connection.onReconnect(() => invalidate(connection));
}

/** With no event, every answer that follows events is out of date. */
function invalidate({ host }: Connection, event?: Event): void {
  for (const query of queryClient.getQueryCache().findAll({ queryKey: [host] })) {
    const rule = query.meta?.rule as Rule | undefined;
    if (!rule || (event && !invalidates(event, rule, query.meta?.session, query.state.data))) continue;
    refetchersOf(query).afterEvent();
  }
}

interface Refetchers {
  now: () => Promise<void>;
  /** Fetches only if the answer has a reader. Otherwise the next reader does. */
  afterEvent: () => void;
}

const refetchers = new WeakMap<Query, Refetchers>();

/**
 * The library's own invalidation joins a first fetch that is in flight, whose answer may be older than the event. A
 * later fetch it abandons, so that steady events would let no answer through. Here a fetch in flight ends and is
 * shown, and one more follows for all the events that came meanwhile.
 */
function refetchersOf(query: Query): Refetchers {
  const known = refetchers.get(query);
  if (known) return known;
  const isInFlight = (): boolean => query.state.fetchStatus !== "idle";
  const fetchOrJoin = (): Promise<unknown> => query.fetch().catch(() => {});
  const now = coalesce(async () => {
    if (isInFlight()) await fetchOrJoin();
    await fetchOrJoin();
  });
  const pace = (query.meta?.rule as Rule | undefined)?.pace ?? coalesce;
  let isOutdated = false;
  const catchUp = pace(async () => {
    if (isInFlight()) await fetchOrJoin();
    if (!isOutdated) return;
    isOutdated = false;
    query.invalidate();
    if (query.isActive()) await fetchOrJoin();
  });
  function afterEvent(): void {
    isOutdated = true;
    catchUp();
  }
  refetchers.set(query, { now, afterEvent });
  return { now, afterEvent };
}
