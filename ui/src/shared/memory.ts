import { create } from "zustand";
import { recall, remember } from "../engine/desktop";

/** What the window keeps between runs. Only conveniences: losing it loses no work. */
const DEFAULTS = {
  session: "",
  /** The tab in front in that session. */
  terminal: "",
  /** What the last new session ran. */
  program: "",
  /** A copy of the setting, to paint with before the engine answers. */
  theme: "system",
  sessionsWidth: 276,
  /** Of the room that terminals and review share. */
  terminalsShare: 0.4,
  /** Of the review's file list, or 0 to fit its files. */
  listHeight: 0,
  wrapLines: true,
  sessionsOpen: true,
  /** The column that is folded away, "terminals" or "review", if either is. */
  folded: "",
  /** The unprotected paths that the user has been told of, one to a line. */
  seenUnprotected: "",
};

export const useMemory = create<typeof DEFAULTS>(() => DEFAULTS);

export async function loadMemory(): Promise<void> {
  try {
    const saved = JSON.parse((await recall()) ?? "{}") as Record<string, unknown>;
    const usable = Object.entries(DEFAULTS).filter(([key, value]) => typeof saved[key] === typeof value);
    useMemory.setState(Object.fromEntries(usable.map(([key]) => [key, saved[key]])));
  } catch {
    // A damaged file leaves the defaults, and is replaced at the next change.
  }
  let saving = Promise.resolve();
  let written = "";
  useMemory.subscribe(() => {
    saving = saving
      .then(() => {
        const text = JSON.stringify(useMemory.getState());
        return text === written ? undefined : remember((written = text));
      })
      .catch(() => {});
  });
}
