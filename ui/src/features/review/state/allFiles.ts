import { createStore } from "zustand";
import { engineQuery, fetchFresh, subscribe, type EngineQuery } from "../../../data";
import type { Connection, EngineError, FileEntry, OsText, SessionId } from "../../../host";
import { buildTree, matchingRows, treeRows, type TreeRow } from "./tree";

interface AllFilesState {
  /** Null until the first reply. */
  rows: TreeRow[] | null;
  entries: ReadonlyMap<OsText, FileEntry>;
  filter: string;
  error: EngineError | null;
}

/** The "All files" tab of one session. */
export class AllFiles {
  readonly store = createStore<AllFilesState>(() => ({ rows: null, entries: new Map(), filter: "", error: null }));
  private tree = buildTree([]);
  private readonly opened = new Set<OsText>();
  private listing: FileEntry[] | undefined;
  private readonly query: EngineQuery<FileEntry[]>;

  constructor(session: SessionId) {
    // The engine lists what an unprotected folder holds only when asked.
    const list = async (call: Connection["call"], inside: OsText | null): Promise<FileEntry[]> => {
      const entries = await call("list_files", { session, inside });
      const folders = entries.filter(({ path, unprotected }) => unprotected !== null && this.opened.has(path));
      return entries.concat(...(await Promise.all(folders.map(({ path }) => list(call, path)))));
    };
    this.query = engineQuery(
      "list_files",
      { session, inside: null },
      { structuralSharing: false, fetch: ({ call }) => list(call, null) },
    );
  }

  load(): Promise<void> {
    return fetchFresh(this.query).then(this.take, this.fail);
  }

  /** Keeps the list current until the returned function is called. */
  watch(): () => void {
    return subscribe(this.query, this.take, this.fail);
  }

  private readonly take = (entries: FileEntry[]): void => {
    if (entries === this.listing) return;
    this.listing = entries;
    this.tree = buildTree(entries);
    this.store.setState({ entries: new Map(entries.map((entry) => [entry.path, entry])), error: null });
    this.layOut();
  };

  private readonly fail = (error: EngineError): void => this.store.setState({ error });

  toggle({ path, unprotected }: FileEntry): void {
    if (!this.opened.delete(path)) this.opened.add(path);
    this.layOut();
    if (unprotected !== null) void this.load();
  }

  setFilter(filter: string): void {
    this.store.setState({ filter });
    this.layOut();
  }

  listed(): OsText[] {
    return this.store.getState().rows?.flatMap(({ path, open }) => (open === null ? [path] : [])) ?? [];
  }

  private layOut(): void {
    const filter = this.store.getState().filter.trim();
    this.store.setState({ rows: filter ? matchingRows(this.tree, filter) : treeRows(this.tree, this.opened) });
  }
}
