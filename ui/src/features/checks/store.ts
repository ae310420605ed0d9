import { engineQuery, findSession, refetch, useEngineQuery, useSessions } from "../../data";
import type { CheckRun, Checks, SessionId } from "../../host";

export function refreshChecks(session: SessionId): Promise<void> {
  return refetch(engineQuery("get_checks", { session, scan: false }));
}

/** It outlasts its readers, so that a review comes back with its strip in place. */
export function useChecks(session: SessionId): Checks | undefined {
  return useEngineQuery("get_checks", { session, scan: false }, { gcTime: Infinity }).value;
}

/** The newest run on the files that a turn left or, with no turn, the one that says most about the files now. */
export function useCheckRun(session: SessionId, turn?: number): CheckRun | undefined {
  const runs = useChecks(session)?.runs;
  const leading = useSessions(() => (turn === undefined ? findSession(session)?.check : null));
  return turn === undefined ? (leading ?? undefined) : runs?.findLast((run) => run.turn === turn);
}

/** The session's own command or its project's, approved or not. */
export function commandOf(checks: Checks | undefined): string | null {
  return checks?.command ?? checks?.project.commands.check ?? null;
}

export function canRun(checks: Checks | undefined): boolean {
  return commandOf(checks) !== null && Boolean(checks?.command !== null || checks.project.approved);
}
