import { useState } from "react";
import { useEngineQuery } from "../../data";
import { call, toEngineError, type EngineError, type OsText, type Session, type Unprotected } from "../../host";

export interface Item extends Unprotected {
  state: "open" | "busy" | "protected";
  error?: EngineError;
}

export interface UnprotectedList {
  /** Largest first, and what can be made again last. One that was protected from this list keeps its row. */
  items: Item[] | undefined;
  error: EngineError | undefined;
  refresh: () => Promise<void>;
  protect: (item: Item) => Promise<void>;
}

interface Options {
  /** A list that has just been fetched. */
  known?: Unprotected[];
  /** Lists dependencies and caches too. */
  rebuildable?: boolean;
}

export function useUnprotected(
  { id: session, protection }: Session,
  { known, rebuildable = false }: Options = {},
): UnprotectedList {
  const settings = { initialData: known, version: known ? null : protection.unprotected };
  const { value: listed, error, refresh } = useEngineQuery("list_unprotected", { session, rebuildable }, settings);
  const [tried, setTried] = useState(new Map<OsText, Item>());

  async function protect(item: Item): Promise<void> {
    const note = (state: Item["state"], error?: EngineError): void =>
      setTried((before) => new Map(before).set(item.path, { ...item, state, error }));
    note("busy");
    try {
      await call("protect", { session, path: item.path.replace(/\/$/, "") });
      // A folder can hold large files, which need a "Protect" of their own.
      await refresh();
      note("protected");
    } catch (thrown) {
      const failure = toEngineError(thrown);
      note("open", failure.code === "cancelled" ? undefined : failure);
    }
  }

  const rows = new Map(listed?.map((item): [OsText, Item] => [item.path, { ...item, state: "open" }]));
  // What the engine still lists is not protected, whatever was tried.
  for (const [path, item] of tried) if (item.state !== "protected" || !rows.has(path)) rows.set(path, item);
  const rank = ({ reason }: Item): number => Number(reason === "rebuildable");
  const items = listed && [...rows.values()].sort((a, b) => rank(a) - rank(b) || b.bytes - a.bytes);
  return { items, error, refresh, protect };
}
