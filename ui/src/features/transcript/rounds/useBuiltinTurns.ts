import { useEngineQuery } from "../../../data";
import type { SessionId } from "../../../host";

/** The numbers of the session's turns that the built-in agent took, oldest first. */
export function useBuiltinTurns(session: SessionId): number[] {
  return useEngineQuery("list_builtin_turns", { session }).value ?? [];
}
