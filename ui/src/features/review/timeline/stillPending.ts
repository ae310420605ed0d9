// A stretch of the past is decided through the pending changes that came of it.

import { useMemo } from "react";
import { useEngineQuery } from "../../../data";
import { call, type Change, type HunkId, type OsText, type StillPending, type Verdict } from "../../../host";
import { toast, toastError } from "../../../shared";
import { useReview, useSessionReview, type SessionReview } from "../state/context";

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
  const { value } = useEngineQuery("list_still_pending", scope ? { session, scope } : null);
  return useMemo(() => {
    if (!value) return undefined;
    const hunks = new Map(value.map((each) => [each.hunk, each]));
    const isWaiting = (change: Change): boolean => change.hunks.some(({ id }) => hunks.has(id));
    return { hunks, files: new Set(changes.filter(isWaiting).map(({ path }) => path)) };
  }, [value, changes]);
}

/** Decides one change of the past on show, or else all of a file's. It never takes other work along unseen. */
export async function decidePast(review: SessionReview, verdict: Verdict, path: OsText, hunk?: HunkId): Promise<void> {
  const { timeline, decisions } = review;
  const { past } = timeline.state;
  if (!past?.scope) return;
  const ids = new Set(hunk ? [hunk] : past.state.byPath.get(path)?.hunks.map(({ id }) => id));
  const all = await call("list_still_pending", { session: past.session, scope: past.scope }).catch(toastError);
  if (!all) return;
  const found = all.filter((each) => ids.has(each.hunk));
  // The rest of such a file's changes has been seen.
  const isAllRead = past.scope.type === "since_seen" && verdict === "accept" && !hunk;
  const mixed = isAllRead ? undefined : found.find(({ is_exact }) => !is_exact);
  const [first] = found;
  if (!first) return toast("This is no longer pending: it has been decided, or written over.");
  if (mixed) {
    const run = (): void => {
      timeline.close();
      timeline.live.showTab("changes");
      timeline.live.go({ path: mixed.path, hunk: mixed.ids[0] ?? null });
    };
    return toast("Other work is part of the same pending change, so decide it in “To review”.", {
      label: "Go there",
      run,
    });
  }
  decisions.onChanges(verdict, first.path, [...new Set(found.flatMap((each) => each.ids))]);
  const { cursor } = past.state;
  if (timeline.state.past !== past || cursor?.path !== path) return;
  const isLast = path === past.listed().at(-1)?.path;
  if (!hunk && !isLast) past.stepFile(1);
  else if (hunk && !(isLast && past.state.byPath.get(path)?.hunks.at(-1)?.id === hunk)) past.stepChange(1);
}
