import { saveSession, useSavedState } from "../../../data";
import type { Session } from "../../../host";
import { finishedAt } from "./notifications";

type Memory = ReturnType<typeof useSavedState.getState>;

/** Whether its agent has finished a turn that the user has not seen. */
export function isUnread(session: Session, { sessions, firstRun }: Memory = useSavedState.getState()): boolean {
  return finishedAt(session) > Math.max(firstRun, sessions[session.id]?.readAt ?? 0);
}

export function useUnread(session: Session): boolean {
  return useSavedState((memory) => isUnread(session, memory));
}

export function markRead(session: Session): void {
  if (isUnread(session)) saveSession(session.id, { readAt: finishedAt(session) });
}
