import { create } from "zustand";
import { useShallow } from "zustand/shallow";
import { useMemory } from "../shared/memory";
import { listed } from "./order";
import { sessions, useSessions } from "./store";

/** Each takes 1 to 3 MB. */
const KEPT = 20;
/** Taking one session down would hold up the one that is coming to the front. */
export const LET_GO_MS = 250;
/** Longer than a pointer takes to cross a session on its way elsewhere. */
const DWELL_MS = 40;
/** By then what the key did has been painted. */
export const AFTER_A_KEY_MS = 150;
/** With no input for this long, the few frames that building takes are unlikely to be missed. */
const PAUSE_MS = 400;

interface Kept {
  /** The one last shown is first. Those that have only been built ahead are last. */
  recent: string[];
  /** The one that the user seems about to go to, which may be one more. */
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

/** Has a session built, or brought up to date, ahead of its turn, unless another is expected or chosen within the delay. */
export function expectSession(id: string | null, delay = DWELL_MS): void {
  clearTimeout(expecting?.timer);
  expecting = undefined;
  if (id === null || id === useMemory.getState().session) return;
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
  setTimeout(() => useKept.setState(({ recent }) => ({ recent: recent.slice(0, KEPT) })), LET_GO_MS);
});

let filling: ReturnType<typeof setTimeout> | undefined;

/** While there is room, one more open session is built at each pause, the one last active first. */
function fillAtPause(): void {
  clearTimeout(filling);
  filling = nextToFill() === undefined ? undefined : setTimeout(fill, PAUSE_MS);
}

function fill(): void {
  const next = nextToFill();
  if (next !== undefined) {
    const existing = useKept.getState().recent.filter((id) => sessions().some((session) => session.id === id));
    useKept.setState({ recent: [...existing, next] });
  }
  fillAtPause();
}

function nextToFill(): string | undefined {
  const { recent } = useKept.getState();
  const others = sessions().filter(({ id }) => !recent.includes(id));
  if (recent.length === 0 || sessions().length - others.length >= KEPT) return undefined;
  return listed(others).sort((a, b) => b.active_at - a.active_at)[0]?.id;
}

for (const store of [useSessions, useKept]) store.subscribe(() => filling ?? fillAtPause());
for (const type of ["keydown", "pointerdown", "wheel"]) {
  window.addEventListener(type, () => filling && fillAtPause(), { capture: true, passive: true });
}
