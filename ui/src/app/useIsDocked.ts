import { useEffect, useLayoutEffect, useState } from "react";
import { findSession, isLive, useLayout, useSavedState, useTranscripts, wantTerminals } from "../data";
import type { Session, SessionId, Terminal } from "../host";
import { msSinceTyping } from "../shared/paced";

/** Time for an agent to exit after it is told to. */
const QUITTING_MS = 10_000;

/** Whether the review has the terminals' room: because the user says so, or because there is only reading to do. */
export function useIsDocked({ id, terminals, status, to_review, suggestions, held_task }: Session): boolean {
  const expanded = useLayout((state) => state.expanded);
  const isWanted = useLayout((state) => state.wantsTerminals[id] ?? false);
  const folded = useSavedState((state) => state.folded);
  const hasTranscript = useTranscripts((state) => state.open[id] ?? false);
  const isRunning = terminals.some(needsRoom);
  useEffect(() => void (isRunning && isWanted && wantTerminals(id, false)), [id, isRunning, isWanted]);
  // A terminal that the user has just quit stays, with its Resume button.
  useLayoutEffect(() => {
    if (!isRunning) return;
    return () => {
      const hasEnded = findSession(id)?.terminals.some(needsRoom) === false;
      if (hasEnded && msSinceTyping() < QUITTING_MS && document.activeElement?.closest("main")) wantTerminals(id, true);
    };
  }, [id, isRunning]);

  // Deciding the last change moves nothing.
  const [reviewed, setReviewed] = useState<SessionId | null>(null);
  const hasWork = to_review > 0 || (reviewed === id && !isRunning);
  if (hasWork !== (reviewed === id)) setReviewed(hasWork ? id : null);

  // A failure is read in its terminal.
  const isNeeded =
    isRunning || isWanted || hasTranscript || status === "failed" || suggestions > 0 || held_task !== null;
  return expanded || folded === "terminals" || (folded === "" && hasWork && !isNeeded);
}

function needsRoom(terminal: Terminal): boolean {
  return isLive(terminal) && !terminal.is_reviewer;
}
