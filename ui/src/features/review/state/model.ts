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
  PlaceSide,
  Review,
  TimelineRange,
  SessionId,
} from "../../../host";
import { toast } from "../../../shared";
import { hasHunk, type Stop } from "../diff/plan";
import type { ScrollAnchor } from "../diff/useScrollAnchor";
import type { ScrollPlace } from "../file/Scroll";
import { isLinesView, ownViewAfter, viewsOf, type View } from "../file/views";
import { AllFiles } from "./allFiles";
import { Diffs, hasUnseenChanges, isSame, marksFor } from "./diffs";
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
import { overviewOf } from "./overview";
import {
  initialState,
  NO_OPENINGS,
  type OpenFile,
  type Openings,
  type Pending,
  type ReviewState,
  type Tab,
} from "./state";
import { currentStop, cursorOn, isWalked, planFor, successorOf } from "./stops";

/** About the time a person takes to notice a change and hold back a key. */
export const REACTION_MS = 400;

/** What one session's review shows, and where its reader is. It outlives the pane, so that coming back is instant. */
export class ReviewModel {
  readonly store = createStore(initialState);
  /** The files around the current one. They come and go with every scroll, which the rest need not hear of. */
  readonly near = createStore<ReadonlyMap<OsText, OpenFile>>(() => new Map());
  readonly loader: Loader;
  readonly diffs: Diffs;
  readonly allFiles: AllFiles;
  /** Scroll positions, which change too often to be state: among the files, and in the current one's whole text. */
  place: ScrollPlace | null = null;
  readonly places = new Map<string, ScrollAnchor>();
  readonly listOffsets: Record<Tab, number> = { changes: 0, files: 0 };
  /** How far the open file is scrolled in its format's own view. */
  formOffset = 0;
  /** How many rows the list's height was last fitted to. */
  listRows = 0;
  /** The last requests to bring something into view that were met. */
  readonly met: { reveal?: number; step?: string } = {};
  /** Whether the last of them was for a file, which then goes to the top. */
  revealsFile = false;
  /** How tall the files were when they were last drawn. */
  readonly heights = new Map<OsText, number>();
  /** The stops and changes of which some part is on screen, those not folded, and the files that show in part or whole. */
  onScreen = { stops: new Set<string>(), open: new Set<string>(), files: new Map<OsText, "part" | "whole">() };
  /** The change that is legible above a view that does not show changes. */
  excerpted: ReadonlySet<HunkId> = new Set();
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
    overviewOf(this).store.subscribe(() => this.takeOverview());
  }

  get state(): ReviewState {
    return this.store.getState();
  }

  /** The current file, or one that is near it. */
  fileAt(path: OsText): OpenFile | undefined {
    const { file } = this.state;
    return file?.path === path ? file : this.near.getState().get(path);
  }

  /** Brings a change into view as the current one, or leaves none current. */
  go(cursor: Cursor | null, fromEnd = false): void {
    const { file, byPath, unfolded, reveal, tab } = this.state;
    const change = cursor ? byPath.get(cursor.path) : undefined;
    const fold = change && tab === "changes" && !this.scope ? foldOf(change) : undefined;
    const isOther = cursor?.path !== file?.path;
    const next = isOther ? this.exchange(cursor?.path, true) : file;
    const visit = isOther && (fromEnd || next?.wasCurrent) ? reveal + 1 : next?.visit;
    const isAsItWas = !isOther && !next?.targetLine && !next?.sought && !next?.fromEnd;
    if (cursor && this.state.openings.get(cursor.path)?.isClosed) this.setOpenings(cursor.path, { isClosed: false });
    this.revealsFile = false;
    this.store.setState({
      cursor,
      chosen: this.chosenIn(cursor?.hunk),
      query: isOther ? null : this.state.query,
      reveal: reveal + 1,
      unfolded: !fold || unfolded[fold] ? unfolded : { ...unfolded, [fold]: true },
      file: isAsItWas ? next : next && { ...next, visit, fromEnd, targetLine: undefined, sought: undefined },
    });
  }

  open(path: OsText): void {
    this.go(this.startOf(path));
    this.revealsFile = true;
  }

  /** Shows a line, counted from 1, of any file. On the old side, a renamed file may go by its old name. */
  reveal({ path, side, line }: { path: OsText; side: PlaceSide; line: number }): void {
    const renamed = side === "old" ? this.state.review?.changes.find(({ old_path }) => old_path === path) : undefined;
    const listed = renamed ?? this.state.byPath.get(path);
    if (listed) this.showTab("changes");
    this.visit(listed?.path ?? path);
    if (!listed?.hunks.some(({ old_lines, new_lines }) => old_lines + new_lines > 0)) return this.showLine(line);
    this.patch(listed.path, { sought: { side, index: line - 1, step: `line ${this.state.reveal}` } });
  }

  /** Follows a link to any file of the workspace. */
  visit(path: OsText): void {
    if (!this.scope && !this.state.byPath.has(path)) this.showTab("files");
    this.open(path);
  }

  /** Makes a change or a file the current one, without scrolling. */
  point(cursor: Cursor): void {
    const { file, query } = this.state;
    const isOther = cursor.path !== file?.path;
    this.store.setState({
      cursor,
      chosen: this.chosenIn(cursor.hunk),
      query: isOther ? null : query,
      file: isOther ? this.exchange(cursor.path, false) : file,
    });
  }

  pointAtFile(path: OsText): void {
    if (path !== this.state.file?.path) this.point(this.startOf(path));
  }

  choose(chosen: LineSelection | null): void {
    const { cursor } = this.state;
    if (chosen && cursor && cursor.hunk !== chosen.hunk.id) this.point({ ...cursor, hunk: chosen.hunk.id });
    this.store.setState({ chosen });
  }

  stepChange(step: 1 | -1): void {
    if (this.navigator?.step(step)) return;
    const { cursor, tab, byPath, file } = this.state;
    const [stops, stop] = [planFor(file, this.state)?.stops, currentStop(this.state)];
    if (cursor && stops && stop && !this.navigator) {
      const at = stops.indexOf(stop);
      const within = step > 0 ? stops.slice(at + 1).find(isWalked) : stops.slice(0, at).findLast(isWalked);
      if (within) return this.go(cursorOn(cursor.path, within));
    }
    const open = cursor && byPath.get(cursor.path);
    const files = tab === "changes" ? this.listed() : open ? [open] : [];
    // A file that is on show has been through all that it has.
    const edge = stops && open?.hunks.at(step > 0 ? -1 : 0);
    const next = stepChange(files, open && edge ? { path: open.path, hunk: edge.id } : cursor, step);
    if (!next) toast(`There is no ${step > 0 ? "later" : "earlier"} change.`);
    this.go(next ?? cursor, next !== null && step < 0);
  }

  /** As much of the current stop as the reader can see. Keys decide nothing else. */
  stopInSight(): Stop | undefined {
    const { file, views } = this.state;
    const [{ stops, files }, stop] = [this.onScreen, currentStop(this.state)];
    if (!file?.diff || !stop || this.navigator) return undefined;
    if (!isLinesView(viewsOf(file.diff, views, file).current)) {
      return files.get(file.path) === "whole" && this.excerpted.has(stop.key) ? stop : undefined;
    }
    if (!stops.has(stop.key)) return undefined;
    return stop.type === "changes" ? { ...stop, hunks: stop.hunks.filter(({ id }) => stops.has(id)) } : stop;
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
    this.store.setState({ tab });
    this.place = null;
    this.go(cursor);
    if (tab === "files") void this.allFiles.load();
    else this.keepCursorListed(this.state.groups);
  }

  toggleFold(fold: Fold): void {
    this.store.setState(({ unfolded }) => ({ unfolded: { ...unfolded, [fold]: !unfolded[fold] } }));
  }

  setView(kind: string, view: View): void {
    this.forgetPlaces();
    this.store.setState(({ views, file, reveal }) => ({
      reveal: reveal + 1,
      views: { ...views, [kind]: view },
      file: file && {
        ...file,
        ownView: undefined,
        unparsed: undefined,
        targetLine: undefined,
        sought: undefined,
        fromEnd: false,
      },
    }));
  }

  showAsText(path: OsText, unparsed?: string): void {
    if (path === this.state.file?.path) this.forgetPlaces();
    this.patch(path, { ownView: "unified", unparsed });
  }

  showLine(line: number): void {
    const targetLine = { line, step: `line ${this.state.reveal}` };
    this.store.setState(({ file }) => ({ file: file && { ...file, targetLine } }));
  }

  openingsOf(path: OsText): Openings {
    return this.state.openings.get(path) ?? NO_OPENINGS;
  }

  setOpenings(path: OsText, change: Partial<Openings>): void {
    this.store.setState({ openings: new Map(this.state.openings).set(path, { ...this.openingsOf(path), ...change }) });
  }

  patch(path: OsText, change: Partial<OpenFile>): void {
    const file = this.fileAt(path);
    if (file && file === this.state.file) this.store.setState({ file: { ...file, ...change } });
    else if (file) this.near.setState(new Map(this.near.getState()).set(path, { ...file, ...change }), true);
  }

  /** Keeps these files at hand, and lets the others go. */
  keepNear(paths: OsText[]): void {
    const others = paths.filter((path) => path !== this.state.file?.path);
    this.near.setState(new Map(others.map((path) => [path, this.fileAt(path) ?? this.newFile(path)])), true);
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

  /** A file, as it has just been read. */
  setFile(path: OsText, result: FileDiff | EngineError): void {
    const file = this.fileAt(path);
    if (!file) return;
    if (result instanceof Error) return this.patch(path, { diff: null, error: result });
    if (file.diff && isSame(file.diff, result)) return;

    const isUpdated = file.diff !== null && !this.isDeciding && !this.isUnseen && hasUnseenChanges(file.diff, result);
    this.renew({
      ...file,
      diff: result,
      marks: marksFor(result, overviewOf(this).store.getState().view),
      error: null,
      updates: file.updates + Number(isUpdated),
      updatedAt: isUpdated ? performance.now() : file.updatedAt,
      revision: file.revision + Number(file !== this.state.file && file.diff !== null),
      ownView: ownViewAfter(file, result, this.state.views),
    });
  }

  private takeOverview(): void {
    const { view } = overviewOf(this).store.getState();
    for (const file of [this.state.file, ...this.near.getState().values()]) {
      // One that is ahead of the diff leaves the folds as they are, until the diff has caught up.
      const marks = file?.diff && marksFor(file.diff, view);
      if (marks && marks !== file.marks) this.renew({ ...file, marks });
    }
  }

  /** Takes a file's new diff or marks. If the current change is no longer what it was, keys wait a moment. */
  private renew(file: OpenFile): void {
    const { file: before, cursor: from, pending } = this.state;
    if (file.path !== before?.path || !from || !file.diff) return this.patch(file.path, file);

    const { path, diff } = file;
    const [lost, stops = []] = [currentStop(this.state), planFor(file, this.state)?.stops];
    const kept = stops.find(({ key }) => key === lost?.key);
    const isPartDone = lost && !kept && lost.type !== "changes" && this.isDeciding;
    const next = kept ?? (isPartDone ? successorOf(lost, stops) : undefined);
    const stays = diff.hunks.some(({ id }) => id === from.hunk);
    const gone = before.diff?.hunks.find(({ id }) => id === from.hunk);
    const hunk = stays ? from.hunk : nearest(diff.hunks, gone, pending);
    const cursor = next && !hasHunk(next, hunk) ? cursorOn(path, next) : { path, hunk, stop: next?.key };
    const hasMoved = lost ? !kept : hunk !== from.hunk;
    // A view with a current change of its own has moved on already, when the reader decided one.
    if (hasMoved && !(this.navigator && this.isDeciding)) this.holdKeys();
    this.store.setState({ cursor, chosen: this.chosenIn(cursor.hunk), file });

    if (!isPartDone) return;
    const passed = new Set([...pending.keys(), ...(this.state.byPath.get(path)?.hunks.map(({ id }) => id) ?? [])]);
    const onward = !next && this.state.tab === "changes" && nextToDecide(this.state.groups, cursor, passed);
    this.go(onward || cursor);
  }

  /** Lays the current file aside among the near ones, and gives the one to take its place. */
  private exchange(path: OsText | undefined, isVisit: boolean): OpenFile | null {
    const [{ file }, near] = [this.state, new Map(this.near.getState())];
    const next = path === undefined ? null : (near.get(path) ?? this.newFile(path));
    if (path !== undefined) near.delete(path);
    if (file) near.set(file.path, { ...file, wasCurrent: true, fromEnd: false, sought: undefined });
    this.near.setState(near, true);
    this.navigator = null;
    this.forgetPlaces();
    if (next) this.loader.open(next, isVisit);
    // It was replaced under the reader's eyes or pointer.
    if (next?.updatedAt && performance.now() - next.updatedAt < REACTION_MS) this.holdKeys();
    return next;
  }

  private newFile(path: OsText): OpenFile {
    const diff = this.diffs.cached(path, this.state.byPath.get(path));
    const marks = diff ? marksFor(diff, overviewOf(this).store.getState().view) : undefined;
    return { path, diff, marks, error: null, updates: 0, revision: 0 };
  }

  private startOf(path: OsText): Cursor {
    const change = this.state.byPath.get(path);
    return change ? startOf(change, this.state.pending) : { path, hunk: null };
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
