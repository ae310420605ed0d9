import { saveSession, useSavedState } from "../../../data";
import type { Session } from "../../../host";
import { finishedAt } from "./notifications";

type SavedState = ReturnType<typeof useSavedState.getState>;

/** Whether its agent has finished a turn that the user has not seen. */
export function isUnread(session: Session, { sessions, firstRun }: SavedState = useSavedState.getState()): boolean {
  return finishedAt(session) > Math.max(firstRun, sessions[session.id]?.readAt ?? 0);
}

export function useUnread(session: Session): boolean {
  return useSavedState((saved) => isUnread(session, saved));
}

export function markRead(session: Session): void {
  if (isUnread(session)) saveSession(session.id, { readAt: finishedAt(session) });
}
