import { createStore } from "zustand";
import { groupChanges, toReview, type Groups } from "../../../data";
import type { ChangeNavigator } from "../../../formats";
import type {
  Change,
  CompareOptions,
  EngineError,
  FileDiff,
  HunkId,
  OsText,
  Review,
  TimelineRange,
  SessionId,
} from "../../../host";
import { toast } from "../../../shared";
import type { ScrollAnchor } from "../diff/useScrollAnchor";
import { ownViewAfter, type View } from "../file/views";
import { AllFiles } from "./allFiles";
import { Diffs, hasUnseenChanges, isSame } from "./diffs";
import { heldIds, withHeld } from "./held";
import type { LineSelection } from "./lineSelection";
import { Loader } from "./loader";
import {
  cursorAfterRemoval,
  foldOf,
  inReadingOrder,
  nearest,
  nextToDecide,
  SEPARATE_FOLDS,
  startOf,
  stepChange,
  type Cursor,
  type Fold,
} from "./order";
import { initialState, type Pending, type ReviewState, type Tab } from "./state";

/** About the time a person takes to notice a change and hold back a key. */
export const REACTION_MS = 400;

/** What one session's review shows, and where its reader is. It outlives the pane, so that coming back is instant. */
export class ReviewModel {
  readonly store = createStore(initialState);
  readonly loader: Loader;
  readonly diffs: Diffs;
  readonly allFiles: AllFiles;
  /** Scroll positions, which change too often to be state. */
  readonly places = new Map<string, ScrollAnchor>();
  readonly listOffsets: Record<Tab, number> = { changes: 0, files: 0 };
  /** How far the open file is scrolled in its format's own view. */
  formOffset = 0;
  /** How many rows the list's height was last fitted to. */
  listRows = 0;
  /** The changes of which some part is on screen. */
  onScreen: ReadonlySet<HunkId> = new Set();
  /** The open file's changes of white space alone, while those are left out. */
  hidden: ReadonlySet<HunkId> = new Set();
  /** While set, changes that appear come from the reader's own decision. */
  isDeciding = false;
  /** A preloaded review marks nothing as updated until it has been seen. */
  isUnseen = false;

  /** Set while the open view has a current change of its own. */
  navigator: ChangeNavigator | null = null;

  private otherTabsCursor: Cursor | null = null;
  private holdTimer: ReturnType<typeof setTimeout> | undefined;

  /** With a scope it shows that stretch of the past, from `firstPath` if that is in it, and nothing can be decided. */
  constructor(
    readonly session: SessionId,
    readonly scope?: TimelineRange,
    private readonly firstPath: OsText | null = null,
  ) {
    this.loader = new Loader(this);
    this.diffs = new Diffs(session, scope);
    this.allFiles = new AllFiles(session);
  }

  get state(): ReviewState {
    return this.store.getState();
  }

  /** Opens a file at a change, or closes it. */
  go(cursor: Cursor | null, fromEnd = false): void {
    const { file, byPath, unfolded, reveal, tab } = this.state;
    const change = cursor ? byPath.get(cursor.path) : undefined;
    const fold = change && tab === "changes" && !this.scope ? foldOf(change) : undefined;
    const opening = cursor && cursor.path !== file?.path;
    const diff = opening ? this.diffs.cached(cursor.path, change) : null;
    if (opening) {
      this.forgetPlaces();
      this.loader.open(cursor.path, diff !== null);
    }
    this.store.setState({
      cursor,
      chosen: this.chosenIn(cursor?.hunk),
      query: opening ? null : this.state.query,
      reveal: reveal + 1,
      unfolded: !fold || unfolded[fold] ? unfolded : { ...unfolded, [fold]: true },
      file: opening
        ? { path: cursor.path, diff, error: null, updates: 0, fromEnd }
        : cursor && file && (file.targetLine ? { ...file, targetLine: undefined } : file),
    });
  }

  open(path: OsText): void {
    const change = this.state.byPath.get(path);
    this.go(change ? startOf(change, this.state.pending) : { path, hunk: null });
  }

  /** Follows a link to any file of the workspace. */
  visit(path: OsText): void {
    if (!this.scope && !this.state.byPath.has(path)) this.showTab("files");
    this.open(path);
  }

  reveal({ path, line }: { path: OsText; side: "old" | "new"; line: number }): void {
    this.visit(path);
    this.showLine(line);
  }

  /** Makes a change of the open file the current one, without scrolling. */
  point(hunk: HunkId): void {
    const { cursor, byPath } = this.state;
    if (cursor && byPath.get(cursor.path)?.hunks.some(({ id }) => id === hunk)) {
      this.store.setState({ cursor: { path: cursor.path, hunk }, chosen: this.chosenIn(hunk) });
    }
  }

  choose(chosen: LineSelection | null): void {
    if (chosen) this.point(chosen.hunk.id);
    this.store.setState({ chosen });
  }

  stepChange(step: 1 | -1): void {
    if (this.navigator?.step(step)) return;
    const { cursor, tab, byPath } = this.state;
    const open = cursor && byPath.get(cursor.path);
    const files = tab === "changes" ? this.listed() : open ? [open] : [];
    // A view with changes of its own has been through all that the file has.
    const edge = this.navigator && open?.hunks.at(step > 0 ? -1 : 0);
    let next = stepChange(files, open && edge ? { path: open.path, hunk: edge.id } : cursor, step);
    while (next?.hunk && this.hidden.has(next.hunk)) next = stepChange(files, next, step);
    if (!next) toast(`There is no ${step > 0 ? "later" : "earlier"} change.`);
    this.go(next ?? cursor, step < 0);
  }

  stepFile(step: 1 | -1): void {
    const paths = this.state.tab === "changes" ? this.listed().map(({ path }) => path) : this.allFiles.listed();
    const at = paths.findIndex((path) => path === this.state.cursor?.path);
    const next = paths[at < 0 ? 0 : at + step];
    if (next !== undefined) this.open(next);
    else toast(`There is no ${step > 0 ? "later" : "earlier"} file in the list.`);
  }

  /** Moves on from a change that has been decided. */
  advance(from: Cursor | null): void {
    const { groups, pending, tab, cursor } = this.state;
    const next = nextToDecide(groups, from, pending);
    if (tab === "changes" || (next && next.path === cursor?.path)) this.go(next);
  }

  /** Moves on from a file that needs no more deciding. */
  leave(path: OsText): void {
    const { groups, pending, byPath, cursor } = this.state;
    const passed = new Set([...pending.keys(), ...(byPath.get(path)?.hunks.map(({ id }) => id) ?? [])]);
    this.go(nextToDecide(groups, cursor, passed));
  }

  mark(ids: HunkId[], as: Pending | null): void {
    const [pending, held] = [new Map(this.state.pending), heldIds(this.state.review)];
    for (const id of ids) {
      const state = as ?? (held.has(id) ? "held" : null);
      if (state) pending.set(id, state);
      else pending.delete(id);
    }
    this.store.setState({ pending });
    if (!as) this.keepCursorListed(this.state.groups);
  }

  showTab(tab: Tab): void {
    if (tab === this.state.tab) return;
    const cursor = this.otherTabsCursor;
    this.otherTabsCursor = this.state.cursor;
    this.store.setState({ tab, file: null });
    this.go(cursor);
    if (tab === "files") void this.allFiles.load();
    else this.keepCursorListed(this.state.groups);
  }

  toggleFold(fold: Fold): void {
    this.store.setState(({ unfolded }) => ({ unfolded: { ...unfolded, [fold]: !unfolded[fold] } }));
  }

  setView(kind: string, view: View): void {
    this.forgetPlaces();
    this.store.setState(({ views, file }) => ({
      views: { ...views, [kind]: view },
      file: file && { ...file, ownView: undefined, unparsed: undefined, targetLine: undefined, fromEnd: false },
    }));
  }

  showAsText(unparsed?: string): void {
    this.forgetPlaces();
    this.store.setState(({ file }) => ({ file: file && { ...file, ownView: "unified", unparsed } }));
  }

  showLine(line: number): void {
    const targetLine = { line, step: `line ${this.state.reveal}` };
    this.store.setState(({ file }) => ({ file: file && { ...file, expanded: true, targetLine } }));
  }

  expand(): void {
    this.store.setState(({ file }) => ({ file: file && { ...file, expanded: true } }));
  }

  toggleSpacing(): void {
    this.store.setState(({ ignoreSpacing, reveal }) => ({ ignoreSpacing: !ignoreSpacing, reveal: reveal + 1 }));
  }

  find(query: string | null): void {
    this.store.setState({ query });
  }

  setReading(path: OsText, change: Partial<CompareOptions>): void {
    this.diffs.setReading(path, change);
    void this.loader.reload([path]);
  }

  /** The files that the keyboard walks through. */
  listed(): Change[] {
    const { groups, unfolded } = this.state;
    return [...toReview(groups), ...SEPARATE_FOLDS.flatMap((fold) => (unfolded[fold] ? groups[fold] : []))];
  }

  setList(review: Review): void {
    const before = this.state.groups;
    if (review.changes.length === 0) this.listRows = 0;
    const byPath = new Map(review.changes.map((change) => [change.path, change]));
    const changes = inReadingOrder(review.changes);
    const groups = this.scope ? { ...groupChanges([]), own: changes } : groupChanges(changes);
    const pending = this.scope ? this.state.pending : withHeld(this.state.pending, review);
    this.store.setState({ review, byPath, groups, pending, seen: new Set(this.scope ? [] : review.seen), error: null });
    this.keepCursorListed(before);
  }

  /** The open file, as it has just been read. */
  setFile(result: FileDiff | EngineError): void {
    const { file, cursor, pending, views } = this.state;
    if (!file || !cursor) return;
    if (result instanceof Error) return this.store.setState({ file: { ...file, diff: null, error: result } });
    if (file.diff && isSame(file.diff, result)) return;

    const lost = file.diff?.hunks.find(({ id }) => id === cursor.hunk);
    const stays = result.hunks.some(({ id }) => id === cursor.hunk);
    const hunk = stays ? cursor.hunk : nearest(result.hunks, lost, pending);
    const isUpdated = file.diff !== null && !this.isDeciding && !this.isUnseen && hasUnseenChanges(file.diff, result);
    const ownView = ownViewAfter(file, result, views);
    // A view with a current change of its own has moved on already, when the reader decided one.
    if (hunk !== cursor.hunk && !(this.navigator && this.isDeciding)) this.holdKeys();
    this.store.setState({
      cursor: { path: file.path, hunk },
      chosen: this.chosenIn(hunk),
      file: { ...file, diff: result, error: null, updates: file.updates + Number(isUpdated), ownView },
    });
  }

  private forgetPlaces(): void {
    this.places.clear();
    this.formOffset = 0;
  }

  /** Chosen lines last only while their change is the current one. */
  private chosenIn(hunk: HunkId | null | undefined): LineSelection | null {
    const { chosen } = this.state;
    return chosen && chosen.hunk.id === hunk ? chosen : null;
  }

  private keepCursorListed(before: Groups): void {
    const { cursor, groups, byPath, pending, tab } = this.state;
    if (tab !== "changes" || (cursor && byPath.has(cursor.path))) return;
    if (this.scope) {
      const first = byPath.get(this.firstPath ?? "") ?? groups.own[0];
      return this.go(first ? startOf(first, pending) : null);
    }
    const next = cursor
      ? cursorAfterRemoval(cursor.path, before, groups, pending)
      : nextToDecide(groups, null, pending);
    if (next) this.holdKeys();
    if (next ?? cursor) this.go(next);
  }

  private holdKeys(): void {
    clearTimeout(this.holdTimer);
    this.store.setState({ cursorJustMoved: true });
    this.holdTimer = setTimeout(() => this.store.setState({ cursorJustMoved: false }), REACTION_MS);
  }
}
