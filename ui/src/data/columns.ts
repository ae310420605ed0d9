import { flushSync } from "react-dom";
import { create } from "zustand";
import { useSavedState } from "./savedState";

/** The parts of the layout that do not outlast the window. */
export const useLayout = create<{
  /** The review fills the window. */
  expanded: boolean;
  /** The sessions lie over the other columns, for want of room beside them. */
  drawer: boolean;
}>(() => ({ expanded: false, drawer: false }));

export type Column = "terminals" | "review";

/** Draws at once, since a hidden column cannot take the focus. */
export function revealColumn(column: Column): void {
  flushSync(() => {
    if (useSavedState.getState().folded === column) useSavedState.setState({ folded: "" });
    if (column === "terminals") useLayout.setState({ expanded: false });
  });
}
