import type { Terminal as Xterm } from "@xterm/xterm";

/** Not part of xterm.js's public interface. Without it, the screen is only slower. */
interface Renderer {
  handleSelectionChanged?: (...range: unknown[]) => void;
  _handleIntersectionChange?: (entry: { isIntersecting: boolean }) => void;
}

function rendererOf(xterm: Xterm): Renderer | undefined {
  return (xterm as { _core?: { _renderService?: Renderer } })._core?._renderService;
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
