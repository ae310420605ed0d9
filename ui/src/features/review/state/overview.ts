import { useContext, useEffect } from "react";
import { createStore, useStore } from "zustand";
import { engineQuery, fetchFresh, subscribe, type EngineQuery } from "../../../data";
import type {
  Change,
  EngineError,
  Flag,
  Group,
  OsText,
  Overview,
  OverviewFile,
  PackageChange,
  Place,
  PlacePair,
  SymbolChange,
  Warning,
} from "../../../host";
import { IsVisibleContext } from "../../../shared";
import { useSessionReview } from "./context";
import type { ReviewModel } from "./model";

/** What the overview says of one file, under either of its names. */
export interface FileOverview {
  file: OverviewFile;
  /** The pairs that have an end in it. */
  folds: { group: Group; pair: PlacePair }[];
  editsInMoves: Overview["edits_in_moves"];
  flags: Flag[];
  symbols: SymbolChange[];
  packages: PackageChange[];
}

export interface OverviewView {
  overview: Overview;
  /** By the path that the list has. */
  of: (path: OsText) => FileOverview | undefined;
}

export function indexOverview(overview: Overview): OverviewView {
  const sides = { old: new Map<OsText, FileOverview>(), new: new Map<OsText, FileOverview>() };
  for (const file of overview.files) {
    const each = { file, folds: [], editsInMoves: [], flags: [], symbols: [], packages: [] };
    sides.old.set(file.old_path ?? file.path, each);
    sides.new.set(file.path, each);
  }
  const at = ({ path, side }: Pick<Place, "path" | "side">): FileOverview | undefined => sides[side].get(path);
  const ends = (pair: PlacePair): Set<FileOverview | undefined> => new Set([at(pair.old), at(pair.new)]);

  for (const group of overview.groups) {
    for (const pair of group.pairs) ends(pair).forEach((file) => file?.folds.push({ group, pair }));
  }
  for (const edit of overview.edits_in_moves) ends(edit).forEach((file) => file?.editsInMoves.push(edit));
  for (const flag of overview.flags) at(flag)?.flags.push(flag);
  for (const symbol of overview.symbols) {
    (sides.new.get(symbol.path) ?? sides.old.get(symbol.path))?.symbols.push(symbol);
  }
  for (const change of overview.packages) sides.new.get(change.path)?.packages.push(change);
  return { overview, of: (path) => sides.new.get(path) };
}

/** The share of its removed lines that must have moved elsewhere for a file not to count as cut short. */
const MOVED_SHARE = 0.9;

/** A file's damage warnings, without one that the overview has explained. */
export function warningsOf({ path, old_path, hunks, warnings }: Change, marks: FileOverview | undefined): Warning[] {
  if (!marks || !warnings.some(({ code }) => code === "shrunk")) return warnings;
  const moves = marks.folds.filter(({ group, pair }) => group.kind === "moved" && pair.old.path === (old_path ?? path));
  const moved = moves.reduce((sum, { pair }) => sum + pair.old.lines, 0);
  const lost = hunks.reduce((sum, { old_lines, new_lines }) => sum + Math.max(0, old_lines - new_lines), 0);
  return moved > 0 && moved >= lost * MOVED_SHARE ? warnings.filter(({ code }) => code !== "shrunk") : warnings;
}

interface OverviewState {
  /** The last answer, which can be behind or ahead of the list. */
  view: OverviewView | undefined;
  error: EngineError | null;
}

/** The groups, flags and symbols of what one model shows. Nothing else waits for them. */
class ReviewOverview {
  readonly store = createStore<OverviewState>(() => ({ view: undefined, error: null }));
  /** The most lines that there have been to read since the list was last empty. What is decided leaves no other trace. */
  mostToRead = 0;
  private readonly query: EngineQuery<Overview>;

  constructor(private readonly model: ReviewModel) {
    const { session, scope } = model;
    this.query = engineQuery("get_overview", { session, scope }, { structuralSharing: false });
  }

  /** Keeps it current until the returned function is called. */
  watch(): () => void {
    return subscribe(this.query, this.take, this.fail);
  }

  reload(): Promise<void> {
    return fetchFresh(this.query).then(this.take, this.fail);
  }

  /** Whether it was made from these very changes. */
  covers(changes: Change[]): boolean {
    const { view } = this.store.getState();
    return changes.every(
      ({ path, hunks }) => path.endsWith("/") || view?.of(path)?.file.hunks.join() === hunks.map(({ id }) => id).join(),
    );
  }

  private readonly take = (overview: Overview): void => {
    const before = this.store.getState().view?.overview;
    if (overview === before) return;
    const { undo, turns } = this.model.state.review ?? {};
    // What an agent takes back while it works has not been decided.
    const isAgents = !undo || turns?.some(({ ended_at }) => ended_at === null);
    const most = this.mostToRead + (isAgents ? overview.lines.to_read - (before?.lines.to_read ?? 0) : 0);
    this.mostToRead = overview.files.length === 0 ? 0 : Math.max(undo ? most : 0, overview.lines.to_read);
    this.store.setState({ view: indexOverview(overview), error: null });
  };

  private readonly fail = (error: EngineError): void => this.store.setState({ view: undefined, error });
}

const overviews = new WeakMap<ReviewModel, ReviewOverview>();

export function overviewOf(model: ReviewModel): ReviewOverview {
  const overview = overviews.get(model) ?? new ReviewOverview(model);
  overviews.set(model, overview);
  return overview;
}

/** Undefined until it has arrived, and if it has failed. */
export function useOverview(): OverviewView | undefined {
  const overview = overviewOf(useSessionReview().model);
  const isOnShow = useContext(IsVisibleContext);
  useEffect(() => (isOnShow ? overview.watch() : undefined), [isOnShow, overview]);
  return useStore(overview.store, ({ view }) => view);
}
