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
import { PREFETCH_BYTES } from "./diffs";
import type { ReviewModel } from "./model";

/** Enough to stay ahead of a reader who holds N down. */
const FILES_AHEAD = 3;
/** How long a large open file waits after the last event that names no paths. */
const QUIET_MS = 2000;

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
  private pointedAt: OsText | null = null;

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
        onReconnect(() => void this.reloadFile(null)),
      ];
      this.stopListening = () => stops.forEach((stop) => stop());
      void this.reloadFile(null);
    }
    return () => {
      if (--this.watchers === 0) this.stopListening();
    };
  }

  async reload(paths: OsText[] | null = null): Promise<void> {
    await Promise.all([this.reloadFile(paths), this.loadList()]);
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

  /** Reads the file that is being opened. Each has a loader of its own, so that a slow one holds up no other. */
  open(path: OsText, isKnown: boolean): void {
    const { model } = this;
    let isShown = isKnown;
    const load = coalesce(async () => {
      if (this.loadFile !== load) return;
      const result = await (isShown ? model.diffs.fetch(path) : this.prepare(path)).catch(toEngineError);
      isShown = true;
      if (this.loadFile === load) model.setFile(result);
    });
    this.loadFile = load;
    this.followFile = paced(load);
    const start = (): void => void load().then(() => afterPaint(() => void this.fetchAhead()));
    // What is known already is shown before it is checked.
    if (isKnown) return void afterPaint(start);
    start();
    // The engine then works while the page makes room.
    sendCalls();
  }

  /** The pointer rests on a file for a while before it is clicked. */
  prefetch(path: OsText): void {
    this.pointedAt = path;
    void this.fetchPointedAt();
  }

  private async reloadFile(paths: OsText[] | null): Promise<void> {
    if (this.markChanged(paths)) await this.loadFile();
  }

  private onFilesChanged(paths: OsText[] | null): void {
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
    const { store, state } = this.model;
    const { file, revision } = state;
    const touched = file !== null && (paths?.some((path) => file.path.startsWith(path)) ?? true);
    if (touched) store.setState({ revision: revision + 1 });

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
