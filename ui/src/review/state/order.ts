import type { Change, Hunk, HunkId, OsText } from "../../engine";

/** The "To review" list, in its order. */
export interface Groups {
  own: Change[];
  /** The session's changes to files that git ignores. */
  ignored: Change[];
  /** Files in which no change is the session's. */
  outside: Change[];
}

export type Fold = "ignored" | "outside";

/** The open file, and its current change if it has one. */
export interface Cursor {
  path: OsText;
  hunk: HunkId | null;
}

/** Changes that have been decided, though the engine may still list them. */
export type Decided = Pick<ReadonlySet<HunkId>, "has">;

export function isSessions(hunk: Hunk): boolean {
  return hunk.ownership === "own" || hunk.ownership === "shared";
}

export function groupOf(change: Change): keyof Groups {
  if (!change.hunks.some(isSessions)) return "outside";
  return change.ignored ? "ignored" : "own";
}

export function group(changes: Change[]): Groups {
  const groups: Groups = { own: [], ignored: [], outside: [] };
  for (const change of changes) groups[groupOf(change)].push(change);
  return groups;
}

export function toReview(groups: Groups): Change[] {
  return [...groups.own, ...groups.ignored];
}

export function startOf(change: Change, decided: Decided): Cursor {
  const open = change.hunks.filter(({ id }) => !decided.has(id));
  return { path: change.path, hunk: (open.find(isSessions) ?? open[0] ?? change.hunks[0])?.id ?? null };
}

/**
 * Where a decision leads: to the next undecided change, and round to any that were passed over. It never leads from
 * the session's work to somebody's own edits, so that a run of R cannot take those back.
 */
export function nextToDecide(groups: Groups, from: Cursor | null, decided: Decided): Cursor | null {
  const outside = groups.outside.some(({ path }) => path === from?.path);
  const stops = stopsOf(outside ? groups.outside : toReview(groups));
  const at = Math.max(0, positionOf(stops, from));
  const next = [...stops.slice(at), ...stops.slice(0, at)].find(
    ({ hunk }) => !decided.has(hunk.id) && (outside || isSessions(hunk)),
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

/** Where to go when the open file has left the list: to its new name, or on to what followed it. */
export function afterLosing(path: OsText, before: Groups, now: Groups, decided: Decided): Cursor | null {
  const renamed = [...toReview(now), ...now.outside].find((change) => change.old_path === path);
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
  const candidates = open.some(isSessions) ? open.filter(isSessions) : open;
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
