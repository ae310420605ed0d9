// Which of the engine's events make which answers out of date. A request that is not listed here is made once for each
// component that asks, and again only on demand.

import type { Checks, Event, Method } from "../host";
import { paced, throttled } from "../shared/paced";

export interface Rule {
  events: Event["type"][];
  /** Narrows the events further, given the answer that is cached. */
  only?: (event: Event, answer: unknown) => boolean;
  /** Spaces out the refetches of a costly answer. */
  pace?: (refetch: () => Promise<void>) => () => void;
}

/** The files that name a check, or suggest one. */
const CHECK_SETTINGS =
  /(^|\/)(\.belay\.toml|Cargo\.toml|package\.json|pyproject\.toml|pytest\.ini|go\.mod|\w*[Mm]akefile)$/;
/** The list of all files can run to megabytes, so a busy folder refreshes it no oftener than this. */
const ALL_FILES_MS = 500;

export const RULES: Partial<Record<Method, Rule>> = {
  get_appearance: { events: ["settings"] },
  get_blame: { events: ["files"], pace: paced },
  get_builtin_setup: { events: ["settings"] },
  get_checks: {
    events: ["checks", "files"],
    // Any edit can put a run out of date.
    only: (event, answer) =>
      event.type !== "files" ||
      (answer as Checks | undefined)?.runs.length !== 0 ||
      (event.paths?.some((path) => CHECK_SETTINGS.test(path)) ?? true),
  },
  get_context: { events: ["capabilities"] },
  get_outbox: { events: ["outbox", "files", "sessions"] },
  get_overview: { events: ["files"], pace: paced },
  get_review: { events: ["files"], pace: paced },
  get_storage: { events: ["settings"] },
  get_timeline: { events: ["files"], pace: paced },
  get_transcript: { events: ["transcript", "files"] },
  // The built-in agent can be started once the settings name a model.
  list_agents: { events: ["agents", "settings"] },
  list_builtin_runs: { events: ["builtin_runs"] },
  list_builtin_turns: { events: ["builtin_runs"] },
  list_capabilities: { events: ["capabilities", "agents"] },
  list_comments: { events: ["outbox", "files"], pace: paced },
  list_files: {
    events: ["files"],
    only: (event) => event.type === "files" && event.paths?.length !== 0,
    pace: (refetch) => throttled(refetch, ALL_FILES_MS),
  },
  list_sessions: { events: ["sessions"] },
  list_settings: { events: ["settings"] },
  list_still_pending: { events: ["files"], pace: paced },
  list_suggestions: { events: ["suggestions"] },
  preview_message: { events: ["capabilities", "outbox", "settings"] },
  read_check: { events: ["checks"] },
};

/** An event that names sessions concerns only the answers about those. */
export function invalidates(event: Event, { events, only }: Rule, session: unknown, answer: unknown): boolean {
  const named = "sessions" in event ? event.sessions : "session" in event && event.session !== null && [event.session];
  return (
    events.includes(event.type) && (!named || named.some((id) => id === session)) && (only?.(event, answer) ?? true)
  );
}
