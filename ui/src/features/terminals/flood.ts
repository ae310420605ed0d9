import type { IDisposable, Terminal as Xterm } from "@xterm/xterm";

/** Dozens of screens a second: far more than an agent's animation or a build's usual output. */
const LINES_A_SECOND = 2000;

/** Calls `onFlood` once new output scrolls by faster than anyone could read it. */
export function watchForFlood(xterm: Xterm, isOld: () => boolean, onFlood: () => void): IDisposable {
  let [since, lines] = [performance.now(), 0];
  return xterm.onScroll(() => {
    if (isOld() || ++lines < LINES_A_SECOND) return;
    // Not from the middle of the parser.
    if (performance.now() - since < 1000) queueMicrotask(onFlood);
    [since, lines] = [performance.now(), 0];
  });
}
