import { create } from "zustand";
import { useShallow } from "zustand/shallow";
import { useMemory } from "../shared/memory";

/** Each holds its screens' history, and a review that is laid out again whenever the column is resized. */
const RECENT = 4;
/** Taking one session down would hold up the one that is coming to the front. */
const LET_GO_MS = 250;
/** Longer than a pointer takes to cross a session on its way elsewhere. */
const DWELL_MS = 40;
/** By then what the key did has been painted. */
export const AFTER_A_KEY_MS = 150;

interface Kept {
  /** The one last shown is first. */
  recent: string[];
  /** The one that the user seems about to go to. */
  expected: string | null;
}

/** The sessions whose terminals and review stay built out of sight, so that a switch only has to paint. */
export const useKept = create<Kept>(() => ({ recent: [], expected: null }));

export function keptIn({ recent, expected }: Kept): string[] {
  return expected === null ? recent : [...recent, expected];
}

export function useKeptSessions(): string[] {
  return useKept(useShallow(keptIn));
}

let expecting: { id: string; delay: number; timer: ReturnType<typeof setTimeout> } | undefined;

/** Has a session built ahead of its turn, unless another is expected or chosen within the delay. */
export function expectSession(id: string | null, delay = DWELL_MS): void {
  clearTimeout(expecting?.timer);
  expecting = undefined;
  if (id === null || useKept.getState().recent.slice(0, RECENT).includes(id)) return;
  function build(): void {
    expecting = undefined;
    useKept.setState({ expected: id });
  }
  expecting = { id, delay, timer: setTimeout(build, delay) };
}

// Building takes a few frames, so it waits for a pause in the typing.
window.addEventListener("keydown", () => expecting && expectSession(expecting.id, expecting.delay), { capture: true });

/** For the control that goes to a session. */
export function expectOnApproach(id: string): Record<"onPointerEnter" | "onPointerLeave" | "onFocus", () => void> {
  const expect = (): void => expectSession(id);
  return { onPointerEnter: expect, onFocus: expect, onPointerLeave: () => expectSession(null) };
}

useMemory.subscribe(({ session }, before) => {
  if (session === before.session || session === "") return;
  expectSession(null);
  useKept.setState(({ recent, expected }) => ({
    recent: [session, ...recent.filter((id) => id !== session)],
    expected: expected === session ? null : expected,
  }));
  setTimeout(() => useKept.setState(({ recent }) => ({ recent: recent.slice(0, RECENT) })), LET_GO_MS);
});
