// What is not part of xterm.js's public interface. Without it the screen is slower or heavier, and one that is
// resized out of sight stops following its output.

import type { Terminal as Xterm } from "@xterm/xterm";

interface Renderer {
  handleSelectionChanged?: (...range: unknown[]) => void;
  _handleIntersectionChange?: (entry: { isIntersecting: boolean }) => void;
}

interface Internals {
  _core?: { _renderService?: Renderer; _inputHandler?: { _parseBuffer?: Uint32Array } };
}

function rendererOf(xterm: Xterm): Renderer | undefined {
  return (xterm as Internals)._core?._renderService;
}

/** xterm.js keeps room for the longest piece that it has parsed, up to 512 KiB, and makes more when it needs to. */
export function shrinkParser(xterm: Xterm): void {
  const handler = (xterm as Internals)._core?._inputHandler;
  if (handler?._parseBuffer) handler._parseBuffer = new Uint32Array(4096);
}

/** xterm.js draws nothing out of sight, and learns a frame late that it is back. This has it draw in the next one. */
export function drawNow(xterm: Xterm, isInSight: boolean): void {
  for (const isIntersecting of [true, isInSight]) rendererOf(xterm)?._handleIntersectionChange?.({ isIntersecting });
}

/**
 * Whenever the screen scrolls, xterm.js draws every row a second time for the selection, even if there is none, and
 * WebKit lays them out twice. This leaves that out while nothing is or was selected. The screen must be open.
 */
export function skipEmptySelections(xterm: Xterm): void {
  const service = rendererOf(xterm);
  const draw = service?.handleSelectionChanged?.bind(service);
  if (!service || !draw) return;
  let wasSelected = false;
  service.handleSelectionChanged = (...range) => {
    const isSelected = xterm.hasSelection();
    if (isSelected || wasSelected) draw(...range);
    wasSelected = isSelected;
  };
}
