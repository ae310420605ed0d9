import { baseName, showPath, showText, type Session } from "../engine";
import { notify, withdrawNotification } from "../engine/desktop";
import { statusOf } from "../sessions/status";
import { useSessions } from "../sessions/store";
import { useAppearance } from "../shared/appearance";
import { useMemory } from "../shared/memory";
import { Newsroom, type Kind } from "./news";
import { markRead } from "./unread";

/** Keeps the desktop's notifications and the unread marks in step with the sessions and with the user's eyes. */
export function followAttention(): void {
  const newsroom = new Newsroom();
  // In order, so that a withdrawal cannot overtake its notification. A desktop that shows none is no error.
  let sending = Promise.resolve();
  const send = (request: () => Promise<void>): void => void (sending = sending.then(request).catch(() => {}));

  function update(): void {
    const sessions = useSessions.getState().overview?.sessions;
    if (!sessions) return;
    const watched = document.hasFocus() ? sessions.find(({ id }) => id === useMemory.getState().session) : undefined;
    if (watched) markRead(watched);
    const { tell, withdraw } = newsroom.read(sessions, watched?.id ?? null);
    const settings = useAppearance.getState();
    for (const id of withdraw) send(() => withdrawNotification(id));
    for (const [session, kind] of tell) {
      const wanted = kind === "needs-you" ? settings.notify_needs_you : settings.notify_finished;
      if (wanted) send(() => notify(session.id, showText(session.title), describe(session, kind)));
    }
  }
  useSessions.subscribe(update);
  useMemory.subscribe((now, before) => now.session !== before.session && update());
  window.addEventListener("focus", update);
  update();
}

function describe(session: Session, kind: Kind): string {
  const project = showPath(baseName(session.project));
  if (kind === "needs-you") return `${statusOf(session).text} · ${project}`;
  const outcome = session.status === "failed" ? "Failed" : session.activity === "unknown" ? "Gone quiet" : "Finished";
  return `${outcome} · ${session.to_review > 0 ? `${session.to_review.toLocaleString("en")} to review · ` : ""}${project}`;
}
