// A stretch of the past is decided through the pending changes that came of it.

import { useMemo } from "react";
import { findSession, useEngineQuery } from "../../../data";
import { call, type Change, type HunkId, type OsText, type StillPending, type Verdict } from "../../../host";
import { toast, toastError } from "../../../shared";
import type { Stop } from "../diff/plan";
import { useReview, useSessionReview, type SessionReview } from "../state/context";
import { isDecidable } from "../state/stops";

export interface Waiting {
  /** By the ids that the past has. */
  hunks: ReadonlyMap<HunkId, StillPending>;
  /** By the names that they had then. */
  files: ReadonlySet<OsText>;
}

/** What of the past on show can still be decided. Undefined in the pending list, and until it is known. */
export function useStillPending(): Waiting | undefined {
  const { session, scope } = useSessionReview().model;
  const changes = useReview(({ groups }) => groups.own);
  const isOpen = findSession(session)?.status !== "completed";
  const { value } = useEngineQuery("list_still_pending", scope && isOpen ? { session, scope } : null);
  return useMemo(() => {
    if (!value) return undefined;
    const hunks = new Map(value.map((each) => [each.hunk, each]));
    const isWaiting = (change: Change): boolean => change.hunks.some(({ id }) => hunks.has(id));
    return { hunks, files: new Set(changes.filter(isWaiting).map(({ path }) => path)) };
  }, [value, changes]);
}

/** Decides one stop of the past on show, or else all of a file's. It never takes other work along unseen. */
export async function decidePast(review: SessionReview, verdict: Verdict, path: OsText, stop?: Stop): Promise<void> {
  const { timeline, decisions } = review;
  const { past } = timeline.state;
  if (!past?.scope) return;
  // The engine refuses a group or an edit that is not pending just as it is here.
  if (stop?.label) return decisions.onGroup(verdict, stop.label.type === "fold" ? stop.label.group : stop.label.edit);
  const ids = new Set((stop ?? past.state.byPath.get(path))?.hunks.map(({ id }) => id));
  const all = await call("list_still_pending", { session: past.session, scope: past.scope }).catch(toastError);
  if (!all) return;
  const found = all.filter((each) => ids.has(each.hunk));
  // The rest of such a file's changes has been seen.
  const isAllRead = past.scope.type === "since_seen" && verdict === "accept" && !stop;
  // The lines between two folds are only part of their change.
  const mixed = isAllRead ? undefined : found.find(({ is_exact }) => !is_exact || stop?.type === "lines");
  const [first] = found;
  if (!first) return toast("This is no longer pending: it has been decided, or written over.");
  if (mixed) {
    const run = (): void => {
      timeline.close();
      timeline.live.showTab("changes");
      timeline.live.go({ path: mixed.path, hunk: mixed.ids[0] ?? null });
    };
    const why = mixed.is_exact
      ? "These lines are only part of a change"
      : "Other work is part of the same pending change";
    return toast(`${why}, so decide it in “To review”.`, {
      label: "Go there",
      run,
    });
  }
  decisions.onChanges(verdict, first.path, [...new Set(found.flatMap((each) => each.ids))]);
  const { cursor } = past.state;
  if (timeline.state.past !== past || cursor?.path !== path) return;
  const isLast = path === past.listed().at(-1)?.path;
  if (!stop && !isLast) past.stepFile(1);
  else if (stop && !(isLast && ids.has(past.state.byPath.get(path)?.hunks.at(-1)?.id ?? ""))) past.stepChange(1);
}

/** What decides a stop of the model in context, pending or past. Null where nothing of it is left to decide. */
export function useDecider(path: OsText, stop: Stop | undefined): ((verdict: Verdict) => void) | null {
  const [review, waiting] = [useSessionReview(), useStillPending()];
  if (!stop || !isDecidable(stop)) return null;
  if (!review.model.scope) return (verdict) => review.decisions.onStop(verdict, path, stop);
  if (!stop.hunks.some(({ id }) => waiting?.hunks.has(id))) return null;
  return (verdict) => void decidePast(review, verdict, path, stop);
}
