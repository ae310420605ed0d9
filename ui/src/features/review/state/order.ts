import { belongsToSession, groupOf, toReview, type Groups } from "../../../data";
import type { Change, FileRole, Hunk, HunkId, OsText } from "../../../host";
import { parentOf } from "../../../shared/text";

export type Fold = Exclude<keyof Groups, "lost" | "own">;

/** The folds that decisions never lead into. */
export const SEPARATE_FOLDS: Fold[] = ["git", "committed", "outside"];
const FOLDS: Fold[] = ["ignored", ...SEPARATE_FOLDS];

/** The open file, and its current change if it has one. */
export interface Cursor {
  path: OsText;
  hunk: HunkId | null;
  /** The key of its stop, where that change has several. */
  stop?: string;
}

/** Changes that have been decided, though the engine may still list them. */
export type Decided = Pick<ReadonlySet<HunkId>, "has">;

const RANKS: Record<FileRole, number> = { source: 0, test: 1, docs: 2, generated: 3 };

/** Source, then tests, docs and generated files. Within each, a folder's files stay together and in their order. */
export function inReadingOrder(changes: Change[]): Change[] {
  return changes
    .map((change) => ({ change, key: `${RANKS[change.role]}${parentOf(change.path) || change.path}` }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)))
    .map(({ change }) => change);
}

export function foldOf(change: Change): Fold | undefined {
  return FOLDS.find((fold) => fold === groupOf(change));
}

export function listRows(groups: Groups, unfolded: Partial<Record<Fold, boolean>>): (Change | Fold)[] {
  const folds = FOLDS.filter((fold) => groups[fold].length > 0);
  return [...groups.lost, ...groups.own, ...folds.flatMap((fold) => [fold, ...(unfolded[fold] ? groups[fold] : [])])];
}

/** The folders that a file lies in, nearest first, each with its files that are listed as that one is. */
export function foldersOf(change: Change, groups: Groups): { folder: OsText; files: Change[] }[] {
  const fold = SEPARATE_FOLDS.find((each) => each === groupOf(change));
  const listed = fold ? groups[fold] : toReview(groups);
  const folders: ReturnType<typeof foldersOf> = [];
  for (let folder = parentOf(change.path); folder !== ""; folder = parentOf(folder)) {
    const files = listed.filter(({ path }) => path.startsWith(folder));
    if (files.length !== folders.at(-1)?.files.length) folders.push({ folder, files });
  }
  return folders;
}

/** Whether a file lies in a folder that has changed places with a file, so that all of it is one change. */
export function isInSwap(path: OsText, byPath: ReadonlyMap<OsText, Change>): boolean {
  const folder = parentOf(path);
  return folder !== "" && (byPath.has(folder.slice(0, -1)) || isInSwap(folder, byPath));
}

export function startOf(change: Change, decided: Decided): Cursor {
  const open = change.hunks.filter(({ id }) => !decided.has(id));
  return { path: change.path, hunk: (open.find(belongsToSession) ?? open[0] ?? change.hunks[0])?.id ?? null };
}

/**
 * Where a decision leads: to the next undecided change, and round to any that were passed over. It never leads from
 * the session's work to somebody's own edits, so that a run of R cannot take those back.
 */
export function nextToDecide(groups: Groups, from: Cursor | null, decided: Decided): Cursor | null {
  const apart = SEPARATE_FOLDS.find((fold) => groups[fold].some(({ path }) => path === from?.path));
  const stops = stopsOf(apart ? groups[apart] : toReview(groups));
  const at = Math.max(0, positionOf(stops, from));
  const next = [...stops.slice(at), ...stops.slice(0, at)].find(
    ({ hunk }) => !decided.has(hunk.id) && (apart === "outside" || belongsToSession(hunk)),
  );
  return next ? { path: next.path, hunk: next.hunk.id } : null;
}

/** The change before or after the cursor among these files, or null at either end. */
export function stepChange(files: Change[], from: Cursor | null, step: 1 | -1): Cursor | null {
  const stops = stopsOf(files);
  const at = positionOf(stops, from);
  const next = stops[at < 0 ? 0 : at + step];
  return next ? { path: next.path, hunk: next.hunk.id } : null;
}

/** Where to go when the open file has left the list: to its other name, or on to what followed it. */
export function cursorAfterRemoval(path: OsText, before: Groups, now: Groups, decided: Decided): Cursor | null {
  const formerly = toReview(before).find((change) => change.path === path)?.old_path;
  const renamed = [...toReview(now), ...now.outside].find((it) => it.old_path === path || it.path === formerly);
  if (renamed) return startOf(renamed, decided);
  const remaining = new Set(toReview(now).map((change) => change.path));
  const order = toReview(before).map((change) => change.path);
  const follower = order.slice(order.indexOf(path) + 1).find((other) => remaining.has(other));
  return nextToDecide(now, follower === undefined ? null : { path: follower, hunk: null }, decided);
}

/** The change that stands closest to where one that has gone stood. */
export function nearest(hunks: Hunk[], lost: Hunk | undefined, decided: Decided): HunkId | null {
  const open = hunks.filter(({ id, ownership }) => ownership !== "other" && !decided.has(id));
  const distance = (hunk: Hunk): number => Math.abs(hunk.old_start - (lost?.old_start ?? 0));
  const candidates = open.some(belongsToSession) ? open.filter(belongsToSession) : open;
  return candidates.toSorted((a, b) => distance(a) - distance(b))[0]?.id ?? null;
}

interface Stop {
  path: OsText;
  hunk: Hunk;
}

function stopsOf(files: Change[]): Stop[] {
  return files.flatMap(({ path, hunks }) => hunks.map((hunk) => ({ path, hunk })));
}

function positionOf(stops: Stop[], cursor: Cursor | null): number {
  const exact = stops.findIndex(({ path, hunk }) => path === cursor?.path && hunk.id === cursor.hunk);
  return exact >= 0 ? exact : stops.findIndex(({ path }) => path === cursor?.path);
}
