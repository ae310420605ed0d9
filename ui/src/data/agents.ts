import { call, type Agent, type AgentList } from "../host";
import { toastError } from "../shared";
import { engineQuery, refetch, subscribe } from "./queries";
import { useEngineQuery, type QueryResult } from "./useEngineQuery";

/** The name of the built-in agent's profile. */
export const BUILTIN = "belay";

/** What is known at once. Probes that are still running report through events. */
const KNOWN = { path: null, wait: false, refresh: false };
const AGENTS = engineQuery("list_agents", KNOWN);

/** Keeps the list in the cache, so that a dialog opens with it. */
export function followAgents(): void {
  subscribe(AGENTS, () => {});
}

export function useAgents(): QueryResult<AgentList> {
  return useEngineQuery("list_agents", KNOWN);
}

export function refreshAgents(): Promise<void> {
  return refetch(AGENTS);
}

/** Has the engine look for each agent again. */
export function probeAgents(): void {
  call("list_agents", { ...KNOWN, refresh: true }).then(refreshAgents, toastError);
}

/** The agents that are worth offering to start, with the built-in one last. */
export function useRunnableAgents(): Agent[] {
  const agents = useAgents().value?.agents ?? [];
  return agents
    .filter(({ path, status, checking }) => path !== null && (checking || status !== "unavailable"))
    .sort((one, other) => Number(one.name === BUILTIN) - Number(other.name === BUILTIN));
}
