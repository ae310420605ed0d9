import { create } from "zustand";
import { call, type Launch, type Session, type Size, type Terminal } from "../engine";
import { refreshSessions } from "../sessions/store";
import { useMemory } from "../shared/memory";

export const useTerminals = create<{
  /** The tab in front, by session. */
  front: Record<string, string>;
  /** The terminal that the user last started from this window. */
  started: string | null;
  /** The size that a terminal last had in the window, for the next one to start with. */
  size: Size | null;
}>(() => ({ front: {}, started: null, size: null }));

export function bringToFront({ session, id }: Terminal): void {
  useTerminals.setState(({ front }) => ({ front: { ...front, [session]: id } }));
}

/** The tab that the user chose, else the newest agent, else the newest shell. */
export function useFrontTerminal({ id: session, terminals }: Session): Terminal | undefined {
  const chosen = useTerminals((state) => state.front[session]) ?? useMemory.getState().terminal;
  return terminals.find(({ id }) => id === chosen) ?? terminals.findLast((each) => !each.is_shell) ?? terminals.at(-1);
}

export async function startTerminal(session: string, launch: Launch): Promise<void> {
  const { size } = useTerminals.getState();
  await show(call("start_terminal", { session, launch, env: null, folder: null, size }));
}

export async function restartTerminal({ id }: Terminal): Promise<void> {
  await show(call("restart_terminal", { terminal: id, size: useTerminals.getState().size }));
}

/** The reply comes once the agent has settled. By then the user may be elsewhere, so nothing is brought forward. */
export async function resumeTerminal({ id }: Terminal): Promise<void> {
  await call("resume_terminal", { terminal: id, env: null, size: useTerminals.getState().size });
}

async function show(starting: Promise<Terminal>): Promise<void> {
  const terminal = await starting;
  await refreshSessions();
  bringToFront(terminal);
  useTerminals.setState({ started: terminal.id });
}
