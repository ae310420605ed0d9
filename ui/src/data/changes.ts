import type { Change, Hunk, OperationOptions, OsText, Target } from "../host";

/** The "To review" list, in its order. */
export interface Groups {
  /** Losses, whoever caused them. */
  lost: Change[];
  own: Change[];
  /** The session's changes to files that git ignores, other than their deletion. */
  ignored: Change[];
  /** Files that a checkout, pull or the like changed. */
  git: Change[];
  /** Files that the user has committed as they are. */
  committed: Change[];
  /** Files in which no change is the session's. */
  outside: Change[];
}

export const DEFAULT_OPTIONS: OperationOptions = { dry_run: false, expect: null, others: false, skip_conflicts: false };

/** These files with the changes that the user has been shown, so that the engine can refuse any that came since. */
export function shownTarget(changes: Pick<Change, "path" | "hunks">[]): Target {
  return { type: "shown", files: changes.map(({ path, hunks }) => ({ path, ids: hunks.map(({ id }) => id) })) };
}

export function belongsToSession(hunk: Hunk): boolean {
  return hunk.ownership === "own" || hunk.ownership === "shared";
}

/** Whether it changes what a file holds. */
export function isEdit({ kind }: Hunk): boolean {
  return kind === "lines" || kind === "whole";
}

/** Whether it is a `.git`, or something in one. */
function isInRepository(path: OsText): boolean {
  return `/${path}`.includes("/.git/");
}

export function groupOf(change: Change): keyof Groups {
  if (change.is_loss) return "lost";
  // Git could never bring such a file back, and a hook runs whether or not anyone has read it.
  const isGrave = (change.ignored && change.kind === "deleted") || isInRepository(change.path);
  if (isGrave && change.hunks.some(belongsToSession)) return "own";
  if (change.committed === "user") return "committed";
  // The agent's own lines in such a file must not be folded away with git's.
  const isGits = ({ origins }: Pick<Change, "origins">): boolean => origins.some(({ type }) => type === "git");
  if (isGits(change) && change.hunks.filter(belongsToSession).every(isGits)) return "git";
  if (!change.hunks.some(belongsToSession)) return "outside";
  return change.ignored ? "ignored" : "own";
}

export function groupChanges(changes: Change[]): Groups {
  const groups: Groups = { lost: [], own: [], ignored: [], git: [], committed: [], outside: [] };
  for (const change of changes) groups[groupOf(change)].push(change);
  return groups;
}

export function toReview(groups: Groups): Change[] {
  return [...groups.lost, ...groups.own, ...groups.ignored];
}

const filesByGroups = new WeakMap<Groups, Change[]>();

/** The files that Accept all and Revert all cover: git's changes during a turn count, though the keyboard does not walk through them. */
export function filesInAll(groups: Groups): Change[] {
  const files =
    filesByGroups.get(groups) ??
    [...toReview(groups), ...groups.git].filter(({ hunks }) => hunks.some(belongsToSession));
  filesByGroups.set(groups, files);
  return files;
}
