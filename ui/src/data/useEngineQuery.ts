import { keepPreviousData, useQuery, type UseQueryOptions } from "@tanstack/react-query";
import { createContext, useCallback, useContext, useEffect, useId, useLayoutEffect, useRef } from "react";
import { EngineError, local, type Method, type Params, type Reply } from "../host";
import { RULES } from "./invalidation";
import { engineQuery, queryClient, refetch, type QuerySettings } from "./queries";

/** The engine that the components inside it ask. */
export const ConnectionContext = createContext(local);

export interface QueryResult<Value> {
  /** It stays while a newer one is on its way, and if that fails. */
  value: Value | undefined;
  error: EngineError | undefined;
  isFetching: boolean;
  /** Resolves once a request that was sent no earlier has been answered. It keeps its identity. */
  refresh: () => Promise<void>;
}

interface Settings<Value, Part> extends Omit<QuerySettings<Value>, "connection" | "owner"> {
  /** Keeps the answer as it was read, whatever events say. */
  isFrozen?: boolean;
  /** Gives the last answer while the one for new parameters is on its way. */
  keepPrevious?: boolean;
  /** The component is drawn again only when this part changes. */
  select?: (value: Value) => Part;
  /** It is fetched again whenever this changes. */
  version?: unknown;
}

/** The answer to a request, kept current by the rules in invalidation.ts. With null for parameters, nothing is asked. */
export function useEngineQuery<M extends Method, Value = Reply<M>, Part = Value>(
  method: M,
  params: Params<M> | null,
  { isFrozen, keepPrevious, select, version, ...settings }: Settings<Value, Part> = {},
): QueryResult<Part> {
  const [connection, id] = [useContext(ConnectionContext), useId()];
  const query = engineQuery(method, params, {
    ...settings,
    connection,
    owner: isFrozen || !RULES[method] ? id : undefined,
  });
  const result = useQuery(
    { ...query, select, placeholderData: keepPrevious ? keepPreviousData : undefined } as UseQueryOptions<
      Value,
      EngineError,
      Part
    >,
    queryClient,
  );

  const latest = useRef(query);
  useLayoutEffect(() => void (latest.current = query));
  const refresh = useCallback(async () => (latest.current.enabled ? refetch(latest.current) : undefined), []);

  const fetchedFor = useRef(version);
  useEffect(() => {
    if (fetchedFor.current !== version) void refresh();
    fetchedFor.current = version;
  }, [version, refresh]);

  // The library draws a component again only for the fields that it has read.
  return {
    value: result.data,
    error: result.error ?? undefined,
    get isFetching() {
      return result.isFetching;
    },
    refresh,
  };
}
