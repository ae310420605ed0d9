import { bringToFront, useSessions } from "../../data";
import { call, type Session, type SessionId } from "../../host";
import { toastError, toastWarning } from "../../shared";
import { showText } from "../../shared/text";

/** Starts the held task now, or forgets it. */
export function releaseTask(session: SessionId, start: boolean): void {
  call("release_task", { session, start }).catch(toastError);
}

/** Brings a held task forward when it starts, and says when it will not. */
export function followHeldTasks(): () => void {
  return useSessions.subscribe(({ listing }, { listing: before }) => {
    for (const session of listing?.sessions ?? []) {
      const earlier = before?.sessions.find(({ id }) => id === session.id);
      if (earlier && earlier !== session) tell(session, earlier);
    }
  });
}

function tell({ id, title, status, terminals, held_task }: Session, earlier: Session): void {
  const started = terminals.length > 1 ? terminals.at(-1) : undefined;
  if (earlier.held_task && !held_task && started) bringToFront(started);
  if (status !== "active" || !held_task?.problem || earlier.held_task?.problem) return;
  const text = `The task of “${showText(title)}” has not started. ${showText(held_task.problem)}`;
  toastWarning(text, { label: "Start anyway", run: () => releaseTask(id, true) });
}
