import { create } from "zustand";
import { call, toEngineError, type Agent, type AgentList, type EngineError } from "../engine";
import { follow } from "../engine/follow";

export const useAgents = create<{ list: AgentList | null; error: EngineError | null }>(() => ({
  list: null,
  error: null,
}));

export function followAgents(): void {
  follow("agents", () => loadAgents(false));
}

/** Shows what is known at once. Probes that are still running report through events. */
export async function loadAgents(refresh: boolean): Promise<void> {
  try {
    useAgents.setState({ list: await call("list_agents", { path: null, wait: false, refresh }), error: null });
  } catch (thrown) {
    useAgents.setState({ error: toEngineError(thrown) });
  }
}

/** The agents that are worth offering to start. */
export function useRunnableAgents(): Agent[] {
  const agents = useAgents((state) => state.list?.agents) ?? [];
  return agents.filter(({ path, status, checking }) => path !== null && (checking || status !== "unavailable"));
}
