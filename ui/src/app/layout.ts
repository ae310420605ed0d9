import { useSyncExternalStore } from "react";
import { flushSync } from "react-dom";
import { create } from "zustand";
import { useSelectedSession } from "../sessions/store";
import { useAppearance } from "../shared/appearance";
import { useMemory } from "../shared/memory";
import { arrange, type Widths } from "./widths";

/** The parts of the layout that do not outlast the window. */
export const useView = create<{
  /** The review fills the window. */
  expanded: boolean;
  /** The sessions lie over the other columns, for want of room beside them. */
  drawer: boolean;
}>(() => ({ expanded: false, drawer: false }));

export type Column = "terminals" | "review";

/** Draws at once, since a hidden column cannot take the focus. */
export function reveal(column: Column): void {
  flushSync(() => {
    if (useMemory.getState().folded === column) useMemory.setState({ folded: "" });
    if (column === "terminals") useView.setState({ expanded: false });
  });
}

function onResize(listener: () => void): () => void {
  window.addEventListener("resize", listener);
  return () => window.removeEventListener("resize", listener);
}

export function useWidths(): Widths {
  const windowWidth = useSyncExternalStore(onResize, () => window.innerWidth);
  const fontSize = useAppearance((state) => state.terminal_font_size);
  const sessionsOpen = useMemory((state) => state.sessionsOpen);
  const sessionsWidth = useMemory((state) => state.sessionsWidth);
  const terminalsShare = useMemory((state) => state.terminalsShare);
  const folded = useMemory((state) => state.folded);
  const both = useSelectedSession() !== undefined && folded === "";
  return arrange({ windowWidth, fontSize, sessionsOpen, sessionsWidth, terminalsShare, both });
}
