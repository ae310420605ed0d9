import { findSession, useAppearance, useSavedState, useSessions } from "../../../data";
import type { Session } from "../../../host";
import { notify, withdrawNotification } from "../../../host/desktop";
import { formatNumber } from "../../../shared";
import { baseName, showPath, showText } from "../../../shared/text";
import { statusOf } from "../status";
import { NotificationTracker, type NotificationKind } from "./notifications";
import { markRead } from "./unread";

/** Keeps the desktop's notifications and the unread marks in step with the sessions and with what the user is looking at. */
export function followAttention(): void {
  const tracker = new NotificationTracker();
  // In order, so that a withdrawal cannot overtake its notification. A desktop that shows none is no error.
  let sending = Promise.resolve();
  const send = (request: () => Promise<void>): void => void (sending = sending.then(request).catch(() => {}));

  function update(): void {
    const sessions = useSessions.getState().listing?.sessions;
    if (!sessions) return;
    const watched = document.hasFocus() ? findSession(useSavedState.getState().session) : undefined;
    if (watched) markRead(watched);
    const { tell, withdraw } = tracker.update(sessions, watched?.id ?? null);
    const settings = useAppearance.getState();
    for (const id of withdraw) send(() => withdrawNotification(id));
    for (const [session, kind] of tell) {
      const wanted = kind === "needs-you" ? settings.notify_needs_you : settings.notify_finished;
      if (wanted) send(() => notify(session.id, showText(session.title), describe(session, kind)));
    }
  }
  useSessions.subscribe(update);
  useSavedState.subscribe((now, before) => now.session !== before.session && update());
  window.addEventListener("focus", update);
  update();
}

function describe(session: Session, kind: NotificationKind): string {
  const project = showPath(baseName(session.project));
  if (kind === "needs-you") return `${statusOf(session).text} · ${project}`;
  const outcome = session.status === "failed" ? "Failed" : session.activity === "unknown" ? "Gone quiet" : "Finished";
  return `${outcome} · ${session.to_review > 0 ? `${formatNumber(session.to_review)} to review · ` : ""}${project}`;
}
