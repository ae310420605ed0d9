import type { KeyboardEvent } from "react";
import { keyName } from "../../../shared";

/** Handles a dialog's single keys, and pages through the lines that it shows. */
export function keyHandler(actions: Record<string, () => void>): (event: KeyboardEvent<HTMLElement>) => void {
  return (event) => {
    const { target, currentTarget } = event;
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    if (!currentTarget.contains(target as Node) || target instanceof HTMLInputElement) return;
    const page = (by: number): void => {
      const lines = currentTarget.querySelector("[role=region]");
      lines?.scrollBy(0, by * 0.9 * lines.clientHeight);
    };
    const paging: typeof actions = { PageDown: () => page(1), PageUp: () => page(-1) };
    const name = keyName(event.nativeEvent);
    const action = actions[name] ?? paging[name];
    if (!action) return;
    event.preventDefault();
    action();
  };
}
