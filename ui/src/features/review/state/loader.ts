import { engineQuery, fetchFresh, isEdit, subscribe, type EngineQuery } from "../../../data";
import {
  call,
  EngineError,
  onEvent,
  onReconnect,
  sendCalls,
  toEngineError,
  type FileDiff,
  type OsText,
  type Review,
} from "../../../host";
import { afterPaint } from "../../../shared/afterPaint";
import { coalesce } from "../../../shared/coalesce";
import { paced } from "../../../shared/paced";
import { likelyPage } from "../file/views";
import { hasChangesOf, marksFor, PREFETCH_BYTES } from "./diffs";
import type { ReviewModel } from "./model";
import { overviewOf } from "./overview";
import type { OpenFile } from "./state";

/** Enough to stay ahead of a reader who holds N down. */
const FILES_AHEAD = 3;
/** How long a large open file waits after the last event that names no paths. */
const QUIET_MS = 2000;
/** Files that a fast scroll has passed are then never asked for. */
const FILES_AT_ONCE = 6;
/** How long a file with folds stays as it was, so that they do not open and close again with each change to it. */
const FOLDS_WAIT_MS = 1000;

function isSmall({ old, new: now }: FileDiff): boolean {
  return old.type === "text" && now.type === "text" && old.text.length + now.text.length <= PREFETCH_BYTES;
}

/** Asks the engine for what a review shows or is about to show, and hands the answers to its model. */
export class Loader {
  private watchers = 0;
  private stopListening: () => void = () => {};
  private loadFile: () => Promise<void> = () => Promise.resolve();
  private followFile: () => void = () => {};
  private quietTimer: ReturnType<typeof setTimeout> | undefined;
  private isOpening = false;
  private pointedAt: OsText | null = null;
  /** Files around the current one that may have changed, and those that are being read. */
  private readonly outdated = new Set<OsText>();
  private readonly reading = new Map<OsText, Promise<void>>();

  private readonly list: EngineQuery<Review>;

  constructor(private readonly model: ReviewModel) {
    // Comparing thousands of changes with the last list would cost more than it saves.
    this.list = engineQuery(
      "get_review",
      { session: model.session, scan: false, scope: model.scope },
      { structuralSharing: false },
    );
  }

  /** Keeps the model live until the returned function is called. */
  watch(): () => void {
    if (this.watchers++ === 0) {
      const stops = [
        subscribe(this.list, this.takeList, this.takeFailure),
        onEvent((event) => {
          if (event.type === "files" && event.sessions.includes(this.model.session)) this.onFilesChanged(event.paths);
        }),
        onReconnect(() => this.reloadShown()),
      ];
      this.stopListening = () => stops.forEach((stop) => stop());
      this.reloadShown();
    }
    return () => {
      if (--this.watchers === 0) this.stopListening();
    };
  }

  async reload(paths: OsText[] | null = null): Promise<void> {
    await Promise.all([this.reloadFile(paths), this.loadList().then(() => Promise.all(this.reading.values()))]);
  }

  /** For a review out of sight, which hears of nothing. It gives way to typing as a live one does. */
  catchUp(): void {
    this.loadListPaced();
    this.onFilesChanged(null);
  }

  /** Has the engine look at every file, for when the watcher has missed something. */
  async scan(): Promise<void> {
    const { store, session } = this.model;
    store.setState({ scanning: true });
    try {
      await call("get_review", { session, scan: true });
      await Promise.all([this.reload(), this.model.state.tab === "files" && this.model.allFiles.load()]);
    } finally {
      store.setState({ scanning: false });
    }
  }

  /**
   * Reads the file that becomes the current one. Each has a loader of its own, so that a slow one holds up no other.
   * One that is merely scrolled to is on show already.
   */
  open({ path, diff }: OpenFile, isVisit: boolean): void {
    let isShown = diff !== null;
    const load = coalesce(async () => {
      const result = this.loadFile === load && (await this.read(path, isShown));
      isShown = true;
      if (result && this.loadFile === load) return this.model.setFile(path, result);
      this.outdated.add(path);
      this.loadNear();
    });
    this.loadFile = load;
    this.followFile = paced(load);
    const isDoubtful = this.outdated.delete(path) || this.reading.has(path);
    this.isOpening = isVisit && !isShown;
    if (isShown && !isVisit && !isDoubtful) return this.loadNear();
    const onShown = (): void => {
      if (this.loadFile === load) this.isOpening = false;
      this.loadNear();
      void this.fetchAhead();
    };
    const start = (): void => void load().then(() => afterPaint(onShown));
    // What is known already is shown before it is checked.
    if (isShown) return void afterPaint(start);
    start();
    // The engine then works while the page makes room.
    sendCalls();
  }

  /** Reads the files that are drawn, in this order. */
  show(paths: OsText[]): void {
    this.model.keepNear(paths);
    for (const path of this.outdated) if (!paths.includes(path)) this.outdated.delete(path);
    this.loadNear();
  }

  /** The pointer rests on a file for a while before it is clicked. */
  prefetch(path: OsText): void {
    this.pointedAt = path;
    void this.fetchPointedAt();
  }

  private readonly loadNear = (): void => {
    const { model, reading } = this;
    // The current file comes first.
    if (this.isOpening) return;
    for (const { path, diff, error } of model.near.getState().values()) {
      if (reading.size >= FILES_AT_ONCE) return;
      if (reading.has(path) || (!this.outdated.delete(path) && (diff ?? error))) continue;
      const done = this.read(path, diff !== null).then((result) => {
        reading.delete(path);
        // The current file has its own loader, whose answer may be newer.
        if (model.near.getState().has(path)) model.setFile(path, result);
        this.loadNear();
      });
      reading.set(path, done);
    }
  };

  private readonly followNear = paced(async () => {
    this.loadNear();
    await Promise.all(this.reading.values());
  });

  private async read(path: OsText, isShown: boolean): Promise<FileDiff | EngineError> {
    const { model } = this;
    const result = await (isShown ? model.diffs.fetch(path) : this.prepare(path)).catch(toEngineError);
    const { store } = overviewOf(model);
    if (result instanceof Error || result.hunks.length === 0 || !model.fileAt(path)?.marks?.folds.length) return result;
    const isKnown = (): boolean => marksFor(result, store.getState().view) !== undefined;
    if (isKnown()) return result;
    let stop = (): void => {};
    await new Promise<void>((resolve) => {
      stop = store.subscribe(() => isKnown() && resolve());
      setTimeout(resolve, FOLDS_WAIT_MS);
    });
    stop();
    return result;
  }

  private reloadShown(): void {
    void this.reloadFile(null);
    this.markNear(() => true);
    this.loadNear();
  }

  private markNear(isTouched: (file: OpenFile) => boolean): void {
    for (const file of this.model.near.getState().values()) if (isTouched(file)) this.outdated.add(file.path);
  }

  private async reloadFile(paths: OsText[] | null): Promise<void> {
    if (this.markChanged(paths)) await this.loadFile();
  }

  private onFilesChanged(paths: OsText[] | null): void {
    this.markNear(({ path, diff }) => paths?.some((each) => path.startsWith(each)) ?? (!diff || isSmall(diff)));
    this.followNear();
    if (!this.markChanged(paths)) return;
    clearTimeout(this.quietTimer);
    // It may well be untouched, and if its own changes differ, the list will tell sooner.
    const { diff } = this.model.state.file ?? {};
    const canWait = paths === null && diff && diff.hunks.length > 0 && !isSmall(diff);
    if (canWait) this.quietTimer = setTimeout(this.followFile, QUIET_MS);
    else this.followFile();
  }

  /** Says whether the open file is among these, and if so has its view fetch again. */
  private markChanged(paths: OsText[] | null): boolean {
    const { file } = this.model.state;
    const touched = file !== null && (paths?.some((path) => file.path.startsWith(path)) ?? true);
    if (touched) this.model.patch(file.path, { revision: file.revision + 1 });
    return touched;
  }

  private loadList(): Promise<void> {
    return fetchFresh(this.list).then(this.takeList, this.takeFailure);
  }

  private readonly loadListPaced = paced(() => this.loadList());

  private readonly takeList = (review: Review): void => {
    const { model } = this;
    if (review === model.state.review) return;
    model.setList(review);
    // Another path can alter this file's change, as when the two come to make a rename.
    const { file } = model.state;
    if (file?.diff && !this.isReady(file.path)) this.followFile();
    if (file?.diff) void this.fetchAhead();
    const { byPath } = model.state;
    this.markNear(({ path, diff }) => byPath.has(path) && !(diff && hasChangesOf(diff, byPath.get(path))));
    this.loadNear();
  };

  private readonly takeFailure = (error: EngineError): void => this.model.store.setState({ error });

  private readonly fetchAhead = coalesce(async () => {
    const { tab, cursor } = this.model.state;
    if (tab !== "changes" || (this.model.isUnseen && this.watchers === 0)) return;
    const files = this.model.listed();
    const at = files.findIndex(({ path }) => path === cursor?.path);
    const near = [...files.slice(at + 1, at + 1 + FILES_AHEAD), ...files.slice(Math.max(0, at - 1), Math.max(0, at))];
    await Promise.all(near.map(({ path }) => this.fetchQuietly(path)));
  });

  private readonly fetchPointedAt = coalesce(async () => {
    if (this.pointedAt !== null) await this.fetchQuietly(this.pointedAt);
  });

  private async fetchQuietly(path: OsText): Promise<void> {
    // A failure shows when the file is opened.
    if (!this.isReady(path)) await this.prepare(path).catch(() => {});
  }

  private isReady(path: OsText): boolean {
    return this.model.diffs.cached(path, this.model.state.byPath.get(path)) !== null;
  }

  /** Fetches a diff, and the first page of the comparison that it will open in. */
  private prepare(path: OsText): Promise<FileDiff> {
    const { diffs, state } = this.model;
    const change = state.byPath.get(path);
    const isEdited = change?.kind !== "added" && change?.kind !== "deleted" && change?.hunks.some(isEdit);
    const page = isEdited && likelyPage(path, state.views);
    return page ? diffs.fetchWith(path, page) : diffs.fetch(path);
  }
}
