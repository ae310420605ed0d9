import { create } from "zustand";
import { useShallow } from "zustand/shallow";
import { useSavedState } from "./savedState";

/** Enough to go back and forth among a few tasks. Each takes 1 to 3 MB, and is laid out again at every resize. */
const KEPT = 4;
/** Unmounting a session at once would hold up the switch. */
export const EVICT_AFTER_MS = 250;
/** Longer than a pointer takes to cross a session on its way elsewhere. */
const HOVER_MS = 40;
/** By then what the key did has been painted. */
export const AFTER_A_KEY_MS = 150;
interface Kept {
  /** The one last shown is first. */
  recent: string[];
  /** The one that the user seems about to go to. It may come on top of the limit. */
  preloaded: string | null;
}

/** The sessions whose terminals and review stay built out of sight, so that a switch only has to paint. */
export const useKept = create<Kept>(() => ({ recent: [], preloaded: null }));

export function keptSessions({ recent, preloaded }: Kept): string[] {
  return preloaded === null ? recent : [...recent, preloaded];
}

export function useKeptSessions(): string[] {
  return useKept(useShallow(keptSessions));
}

let scheduled: { id: string; delay: number; timer: ReturnType<typeof setTimeout> } | undefined;

/** Builds or refreshes a session out of sight, unless another is preloaded or selected within the delay. */
export function preloadSession(id: string | null, delay = HOVER_MS): void {
  clearTimeout(scheduled?.timer);
  scheduled = undefined;
  if (id === null || id === useSavedState.getState().session) return;
  function build(): void {
    scheduled = undefined;
    useKept.setState({ preloaded: id });
  }
  scheduled = { id, delay, timer: setTimeout(build, delay) };
}

// Building takes a few frames, so it waits for a pause in the typing.
window.addEventListener("keydown", () => scheduled && preloadSession(scheduled.id, scheduled.delay), { capture: true });

/** For the control that goes to a session. */
export function preloadOnHover(id: string): Record<"onPointerEnter" | "onPointerLeave" | "onFocus", () => void> {
  const preload = (): void => preloadSession(id);
  return { onPointerEnter: preload, onFocus: preload, onPointerLeave: () => preloadSession(null) };
}

useSavedState.subscribe(({ session }, before) => {
  if (session === before.session || session === "") return;
  preloadSession(null);
  useKept.setState(({ recent, preloaded }) => ({
    recent: [session, ...recent.filter((id) => id !== session)],
    preloaded: preloaded === session ? null : preloaded,
  }));
  setTimeout(() => useKept.setState(({ recent }) => ({ recent: recent.slice(0, KEPT) })), EVICT_AFTER_MS);
});
