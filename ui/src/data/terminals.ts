import { create } from "zustand";
import { call, type Launch, type Session, type SessionId, type Size, type Terminal } from "../host";
import { useSavedState } from "./savedState";
import { liveAgents, refreshSessions } from "./sessions";

export const useTerminals = create<{
  /** The tab in front, by session. */
  front: Record<string, string>;
  /** The terminal that the user last started from this window. */
  started: string | null;
  /** The size that a terminal last had in the window, for the next one to start with. */
  size: Size | null;
  /** The two terminals that a session shows at once, one of which is in front. */
  split: Record<string, { main: string; side: string } | undefined>;
  /** The terminal whose find bar is open. */
  finding: string | null;
}>(() => ({ front: {}, started: null, size: null, split: {}, finding: null }));

/** In a split, a shell that is not on show takes the side pane, and an agent the main one. */
export function bringToFront({ session, id, is_shell }: Terminal): void {
  useTerminals.setState(({ front, split }) => {
    const panes = split[session];
    const isNew = panes && panes.main !== id && panes.side !== id;
    return {
      front: { ...front, [session]: id },
      split: isNew ? { ...split, [session]: { ...panes, [is_shell ? "side" : "main"]: id } } : split,
    };
  });
}

export function startFinding(terminal: string): void {
  useTerminals.setState({ finding: terminal });
  document.querySelector<HTMLInputElement>("[data-find] input")?.select();
}

/** The tab that the user chose, else the newest agent, else the newest shell. */
export function frontTerminal({ id: session, terminals }: Session): Terminal | undefined {
  const chosen = useTerminals.getState().front[session] ?? useSavedState.getState().terminal;
  // A second opinion comes forward only when it is asked to.
  const own = terminals.filter(({ is_reviewer }) => !is_reviewer);
  return (
    terminals.find(({ id }) => id === chosen) ??
    own.findLast((each) => !each.is_shell) ??
    own.at(-1) ??
    terminals.at(-1)
  );
}

export function useFrontTerminal(session: Session): Terminal | undefined {
  return useTerminals(() => frontTerminal(session));
}

export async function startTerminal(session: string, launch: Launch, place = bringToFront): Promise<void> {
  const { size } = useTerminals.getState();
  await showStarted(call("start_terminal", { session, launch, env: null, folder: null, size }), place);
}

/** If the session's set-up is running, the engine holds the task until that has succeeded. */
export async function startFirstTask(session: SessionId, launch: Launch): Promise<void> {
  await showStarted(call("start_first_task", { session, launch, size: useTerminals.getState().size }));
}

export async function restartTerminal({ id }: Terminal): Promise<void> {
  await showStarted(call("restart_terminal", { terminal: id, size: useTerminals.getState().size }));
}

/** The reply comes once the agent has finished starting. By then the user may be elsewhere, so nothing is brought forward. */
export async function resumeTerminal({ id }: Terminal): Promise<void> {
  await call("resume_terminal", { terminal: id, env: null, size: useTerminals.getState().size });
}

/** Brings the terminal forward, if one was started, and gives it the keys. */
export async function showStarted(starting: Promise<Terminal | null>, place = bringToFront): Promise<void> {
  const terminal = await starting;
  if (!terminal) return;
  await refreshSessions();
  place(terminal);
  useTerminals.setState({ started: terminal.id });
}

/** The agent in the front tab, else the one beside it in a split, else the newest. */
export function agentInFront(session: Session): Terminal | undefined {
  const agents = liveAgents(session);
  const panes = useTerminals.getState().split[session.id];
  const onShow = [frontTerminal(session)?.id, panes?.main, panes?.side];
  return onShow.flatMap((id) => agents.filter((agent) => agent.id === id))[0] ?? agents.at(-1);
}
