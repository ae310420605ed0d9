import { flushSync } from "react-dom";
import { create } from "zustand";
import type { SessionId } from "../host";
import { useSavedState } from "./savedState";

/** The parts of the layout that do not outlast the window. */
export const useLayout = create<{
  /** The review fills the window. */
  expanded: boolean;
  /** The sessions lie over the other columns, for want of room beside them. */
  drawer: boolean;
  /** The sessions whose terminals the user has asked for, though none may be running. */
  wantsTerminals: Record<SessionId, boolean>;
}>(() => ({ expanded: false, drawer: false, wantsTerminals: {} }));

export type Column = "terminals" | "review";

export function wantTerminals(session: SessionId, isWanted: boolean): void {
  useLayout.setState(({ wantsTerminals }) => ({ wantsTerminals: { ...wantsTerminals, [session]: isWanted } }));
}

/** Draws at once, since a hidden column cannot take the focus. */
export function revealColumn(column: Column): void {
  const { folded, session } = useSavedState.getState();
  flushSync(() => {
    if (folded === column) useSavedState.setState({ folded: "" });
    if (column === "review") return;
    useLayout.setState({ expanded: false });
    wantTerminals(session, true);
  });
}
