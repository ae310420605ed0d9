import type { Terminal as Xterm } from "@xterm/xterm";

const ERASE_HISTORY = 3;
const SYNCHRONISED_OUTPUT = 2026;

/**
 * Some agents erase the history and print it all again, which would leave a reader who has scrolled up at its top.
 * This takes the reader back to the same line when the frame ends, or to the bottom if there is no frame.
 */
export function keepPlaceThroughRepaints(xterm: Xterm): void {
  let place: number | undefined;

  xterm.parser.registerCsiHandler({ final: "J" }, ([what]) => {
    const { viewportY, baseY } = xterm.buffer.active;
    if (what === ERASE_HISTORY && viewportY < baseY) {
      if (xterm.modes.synchronizedOutputMode) place ??= viewportY;
      xterm.scrollToBottom();
    }
    return false;
  });
  xterm.parser.registerCsiHandler({ prefix: "?", final: "l" }, (modes) => {
    if (place !== undefined && modes.includes(SYNCHRONISED_OUTPUT)) {
      // xterm.js moves relative to its scroll bar, which can be a line behind. The second call lands exactly.
      xterm.scrollToLine(place);
      xterm.scrollToLine(place);
      place = undefined;
    }
    return false;
  });
}
