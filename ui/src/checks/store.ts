import { useEffect } from "react";
import { create } from "zustand";
import { call, onEvent, onReconnect, type CheckRun, type Checks, type SessionId } from "../engine";
import { useSessions } from "../sessions/store";
import { coalesce } from "../shared/coalesce";

const useAll = create<Record<SessionId, Checks>>(() => ({}));
const loaders = new Map<SessionId, () => Promise<void>>();

/** The files that name a check, or suggest one. */
const SETTINGS = /(^|\/)(\.belay\.toml|Cargo\.toml|package\.json|pyproject\.toml|pytest\.ini|go\.mod|\w*[Mm]akefile)$/;

/** Asks for a session's checks, which are kept up to date from then on. */
export function refreshChecks(session: SessionId): Promise<void> {
  const loader = loaders.get(session) ?? coalesce(() => load(session));
  loaders.set(session, loader);
  return loader();
}

export function useChecks(session: SessionId): Checks | undefined {
  useEffect(() => void (loaders.has(session) || refreshChecks(session)), [session]);
  return useAll((all) => all[session]);
}

/** The newest run on the files that a turn left or, with no turn, the one that says most about the files now. */
export function useCheckRun(session: SessionId, turn?: number): CheckRun | undefined {
  const runs = useChecks(session)?.runs;
  const leading = useSessions(({ overview }) =>
    turn === undefined ? overview?.sessions.find(({ id }) => id === session)?.check : null,
  );
  return turn === undefined ? (leading ?? undefined) : runs?.findLast((run) => run.turn === turn);
}

/** The session's own command or its project's, approved or not. */
export function commandOf(checks: Checks | undefined): string | null {
  return checks?.command ?? checks?.project.commands.check ?? null;
}

export function canRun(checks: Checks | undefined): boolean {
  return commandOf(checks) !== null && Boolean(checks?.command !== null || checks.project.approved);
}

async function load(session: SessionId): Promise<void> {
  // The window says elsewhere that the engine or the session has gone.
  const checks = await call("get_checks", { session, scan: false }).catch(() => undefined);
  if (checks && JSON.stringify(checks) !== JSON.stringify(useAll.getState()[session]))
    useAll.setState({ [session]: checks });
}

onReconnect(() => loaders.forEach((loader) => void loader()));
onEvent((event) => {
  if (event.type === "checks") void loaders.get(event.session)?.();
  if (event.type !== "files") return;
  const isSettings = event.paths?.some((path) => SETTINGS.test(path)) ?? true;
  for (const session of event.sessions)
    if (isSettings || useAll.getState()[session]?.runs.length) void loaders.get(session)?.();
});
