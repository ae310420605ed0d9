import { create } from "zustand";
import { readSavedState, writeSavedState } from "../host/desktop";
import { setDialogScope } from "../shared";

const SESSION_DEFAULTS = {
  /** The tab in front. */
  terminal: "",
  /** The two tabs of a split. */
  main: "",
  side: "",
  /** Whether the transcript lies over the terminals. */
  transcript: false,
  /** The end of the latest turn that the user has seen. */
  readAt: 0,
  /** Where the reader of its review is. */
  review: {} as object,
};

export type SavedSession = typeof SESSION_DEFAULTS;

/** What the window keeps between runs. Only conveniences: losing it loses no work. */
const DEFAULTS = {
  session: "",
  /** The tab in front in that session. */
  terminal: "",
  /** What the last new session ran. */
  program: "",
  /** Whether it was sandboxed. */
  sandbox: false,
  /** A copy of the setting, to paint with before the engine answers. */
  theme: "system",
  sessionsWidth: 276,
  /** The terminals' share of the width that they and the review have. */
  terminalsShare: 0.4,
  /** The height of the review's file list, or 0 to fit its files. */
  listHeight: 0,
  wrapLines: true,
  sessionsOpen: true,
  /** The column that is folded away, "terminals" or "review", if either is. */
  folded: "",
  /** The unprotected paths that the user has been told of, one to a line. */
  seenUnprotected: "",
  /** When the window first ran. Turns that ended before that are not unread. */
  firstRun: 0,
  sessions: {} as Record<string, SavedSession>,
};

export const useSavedState = create<typeof DEFAULTS>(() => DEFAULTS);

useSavedState.subscribe(({ session }) => setDialogScope(session));

export function savedSession(id: string): SavedSession {
  return useSavedState.getState().sessions[id] ?? SESSION_DEFAULTS;
}

export function saveSession(id: string, change: Partial<SavedSession>): void {
  const [before, now] = [savedSession(id), { ...savedSession(id), ...change }];
  if (JSON.stringify(now) === JSON.stringify(before)) return;
  useSavedState.setState(({ sessions }) => ({ sessions: { ...sessions, [id]: now } }));
}

let saving = Promise.resolve();

/** Resolves once all that has been remembered is written. */
export function whenStateSaved(): Promise<void> {
  return saving;
}

export async function loadSavedState(): Promise<void> {
  try {
    const saved = withDefaults(DEFAULTS, JSON.parse((await readSavedState()) ?? "{}"));
    const sessions = Object.entries(saved.sessions).map(
      ([id, each]) => [id, withDefaults(SESSION_DEFAULTS, each)] as const,
    );
    useSavedState.setState({ ...saved, sessions: Object.fromEntries(sessions) });
  } catch {
    // A damaged file leaves the defaults, and is replaced at the next change.
  }
  let written = "";
  useSavedState.subscribe(() => {
    saving = saving
      .then(() => {
        const text = JSON.stringify(useSavedState.getState());
        return text === written ? undefined : writeSavedState((written = text));
      })
      .catch(() => {});
  });
  if (useSavedState.getState().firstRun === 0) useSavedState.setState({ firstRun: Date.now() });
}

/** The defaults, with those saved values that are of the same type in their place. */
function withDefaults<Shape extends object>(defaults: Shape, saved: unknown): Shape {
  const types = new Map(Object.entries(defaults).map(([key, value]) => [key, typeof value]));
  const fitting = Object.entries(saved ?? {}).filter(
    ([key, value]) => value !== null && typeof value === types.get(key),
  );
  return { ...defaults, ...Object.fromEntries(fitting) };
}
