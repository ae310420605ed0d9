import { coalesce } from "./coalesce";

/** A run this short needs no rest. */
const QUICK_MS = 100;
/** So a slow task has at most a quarter of the page's time. */
const REST_FACTOR = 3;
const LONGEST_REST_MS = 2000;
/** Longer than the gap between two keys of a sentence. */
const TYPING_PAUSE_MS = 500;
/** However long the typing goes on, a run waits no longer. */
const LONGEST_WAIT_MS = 5000;

let typedAt = -Infinity;
window.addEventListener(
  "keydown",
  ({ target }) => {
    // A terminal takes its keys through one too.
    if (target instanceof HTMLTextAreaElement) typedAt = performance.now();
  },
  { capture: true },
);

export function msSinceTyping(): number {
  return performance.now() - typedAt;
}

function sleep(ms: number): Promise<void> {
  return new Promise((done) => setTimeout(done, ms));
}

async function pauseInTyping(): Promise<void> {
  const latest = performance.now() + LONGEST_WAIT_MS;
  const left = (): number => Math.min(latest, typedAt + TYPING_PAUSE_MS) - performance.now();
  while (left() > 0) await sleep(left());
}

/**
 * As `coalesce`, but so that a task that keeps coming leaves the page time for the keys: a long run is followed by a
 * rest, and the next waits for a pause in the typing.
 */
export function paced(task: () => Promise<void>): () => void {
  let rest = 0;
  const run = coalesce(async () => {
    if (rest > 0) await pauseInTyping();
    const start = performance.now();
    await task();
    rest = Math.min(LONGEST_REST_MS, REST_FACTOR * (performance.now() - start - QUICK_MS));
    if (rest > 0) await sleep(rest);
  });
  return () => void run();
}

/** Runs `task` this long after a call. Calls in between share that run. */
export function throttled(task: () => unknown, ms: number): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      task();
    }, ms);
  };
}
