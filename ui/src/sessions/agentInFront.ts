import type { Session, Terminal } from "../engine";
import { frontTerminal, useTerminals } from "../terminals/store";
import { liveAgents } from "./status";

/** The agent in the front tab, else the one beside it in a split, else the newest. */
export function agentInFront(session: Session): Terminal | undefined {
  const agents = liveAgents(session);
  const panes = useTerminals.getState().split[session.id];
  const onShow = [frontTerminal(session)?.id, panes?.main, panes?.side];
  return onShow.flatMap((id) => agents.filter((agent) => agent.id === id))[0] ?? agents.at(-1);
}
