import type { Session, SessionId } from "../../../host";

export type NotificationKind = "needs-you" | "finished";

function isInUse({ status }: Session): boolean {
  return status === "active" || status === "failed";
}

export function needsUser(session: Session): boolean {
  return isInUse(session) && (session.activity === "needs-you" || session.suggestions > 0);
}

/** When its agents last finished, or 0 while one is working or asking. */
export function finishedAt(session: Session): number {
  const isBusy = session.activity === "working" || session.activity === "needs-you";
  return isInUse(session) && !isBusy ? (session.finished_at ?? 0) : 0;
}

interface Known {
  asking: boolean;
  suggestions: number;
  restedAt: number;
  /** What the user was last told, and has not looked at since. */
  told?: NotificationKind;
}

/** Works out, from each new list of sessions, what to tell the user and what no longer holds. */
export class NotificationTracker {
  private known: Map<SessionId, Known> | undefined;

  /** The first list brings no notification: the window has only just opened on it. */
  update(
    sessions: Session[],
    inSight: SessionId | null,
  ): { tell: [Session, NotificationKind][]; withdraw: SessionId[] } {
    const tell: [Session, NotificationKind][] = [];
    const known = new Map<SessionId, Known>();
    for (const session of sessions) {
      const before = this.known?.get(session.id) ?? { asking: false, suggestions: 0, restedAt: 0 };
      const now: Known = {
        asking: session.activity === "needs-you",
        suggestions: session.suggestions,
        restedAt: Math.max(before.restedAt, finishedAt(session)),
      };
      known.set(session.id, now);
      if (!this.known || session.id === inSight || !isInUse(session)) continue;

      if (before.told === "finished" || needsUser(session)) now.told = before.told;
      const asks = (now.asking && !before.asking) || now.suggestions > before.suggestions;
      // An agent that is judged by its silence falls silent again and again.
      const repeats = session.activity === "unknown" && before.told === "finished";
      const finishes = now.restedAt > before.restedAt && !repeats && now.told !== "needs-you";
      if (asks || finishes) tell.push([session, (now.told = asks ? "needs-you" : "finished")]);
    }
    const withdraw = [...(this.known ?? [])].filter(([id, { told }]) => told && !known.get(id)?.told).map(([id]) => id);
    this.known = known;
    return { tell, withdraw };
  }
}
