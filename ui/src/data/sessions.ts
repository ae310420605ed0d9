import { create } from "zustand";
import {
  call,
  onReconnect,
  type EngineError,
  type SessionListing,
  type Session,
  type SessionId,
  type Terminal,
  type UpdateSession,
} from "../host";
import { toast, toastError } from "../shared";
import { engineQuery, refetch, subscribe } from "./queries";
import { useSavedState } from "./savedState";
import { inListOrder } from "./sessionOrder";

export const useSessions = create<{ listing: SessionListing | null; error: EngineError | null }>(() => ({
  listing: null,
  error: null,
}));

const SESSIONS = engineQuery("list_sessions", {});

/** Mirrors the cached list in a store, whose subscribers can compare it with the one before. */
export function followSessions(): void {
  subscribe(SESSIONS, receive, (error) => useSessions.setState({ error }));
  onReconnect(() => {
    if (!useSessions.getState().listing) return;
    const ended = allSessions().some((session) => session.terminals.some(isLive));
    toast(
      `The engine stopped and is running again. ${ended ? "Its terminals ended, but" : "Your"} sessions and changes are safe.`,
    );
  });
}

/** Resolves once the store shows everything that the engine had done by the time of the call. */
export function refreshSessions(): Promise<void> {
  return refetch(SESSIONS);
}

export function whenSessionsLoaded(): Promise<void> {
  return new Promise((resolve) => {
    if (useSessions.getState().listing) return resolve();
    const stop = useSessions.subscribe(({ listing }) => {
      if (!listing) return;
      stop();
      resolve();
    });
  });
}

export function allSessions(): Session[] {
  return useSessions.getState().listing?.sessions ?? NONE;
}

export function findSession(id: SessionId): Session | undefined {
  return allSessions().find((session) => session.id === id);
}

export function findTerminal(id: string): Terminal | undefined {
  return allSessions()
    .flatMap(({ terminals }) => terminals)
    .find((terminal) => terminal.id === id);
}

/** Null shows the start screen. */
export function selectSession(session: string | null): void {
  useSavedState.setState({ session: session ?? "" });
}

export function useSessionList(): Session[] {
  return useSessions((state) => state.listing?.sessions ?? NONE);
}

export function useSession(id: SessionId): Session | undefined {
  return useSessions(() => findSession(id));
}

/** A session as it is now, for a dialog that was opened on it. One that has gone stays as it was. */
export function useCurrentSession(opened: Session): Session {
  return useSession(opened.id) ?? opened;
}

export function useSelectedSession(): Session | undefined {
  return useSession(useSavedState((state) => state.session));
}

export function useHome(): string {
  return useSessions((state) => state.listing?.home ?? "");
}

const NONE: Session[] = [];

function receive(listing: SessionListing): void {
  const current = listing.sessions;
  const selected = useSavedState.getState().session;
  if (selected !== "" && !current.some(({ id }) => id === selected)) selectSession(inListOrder(current)[0]?.id ?? null);
  useSessions.setState({ listing, error: null });
}

export function isLive(terminal: Terminal): boolean {
  return terminal.activity !== "exited";
}

/** Oldest first. */
export function liveAgents({ terminals }: Session): Terminal[] {
  return terminals.filter((terminal) => terminal.has_agent && isLive(terminal));
}

/** Resumes a paused session, or reopens a completed one. */
export function activateSession(session: Session): void {
  updateSession(session.id, { status: "active" }).catch(toastError);
}

export function updateSession(session: SessionId, change: Partial<UpdateSession>): Promise<null> {
  return call("update_session", { session, title: null, description: null, status: null, ...change });
}
