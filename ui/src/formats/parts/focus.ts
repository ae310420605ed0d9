import type { MouseEvent } from "react";

/** For a bar's `onClick`: a click on one of its buttons leaves the keys with the content, which `selector` finds. */
export function keepFocusIn(selector: string): (event: MouseEvent<HTMLElement>) => void {
  return ({ detail, target, currentTarget: bar }) => {
    const button = target instanceof Element ? target.closest("button:not([aria-haspopup])") : null;
    // A button that was pressed from the keyboard keeps its place in the order of tabs.
    if (detail > 0 && bar.contains(button)) {
      bar.parentElement?.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true });
    }
  };
}
