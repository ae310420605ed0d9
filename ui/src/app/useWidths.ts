import { useSyncExternalStore } from "react";
import { useAppearance, useLayout, useSavedState, useSelectedSession } from "../data";
import { computeWidths, type Widths } from "./widths";

function onResize(listener: () => void): () => void {
  window.addEventListener("resize", listener);
  return () => window.removeEventListener("resize", listener);
}

export function useWidths(): Widths {
  const windowWidth = useSyncExternalStore(onResize, () => window.innerWidth);
  const fontSize = useAppearance((state) => state.terminal_font_size);
  const expanded = useLayout((state) => state.expanded);
  const sessionsOpen = useSavedState((state) => state.sessionsOpen) && !expanded;
  const sessionsWidth = useSavedState((state) => state.sessionsWidth);
  const terminalsShare = useSavedState((state) => state.terminalsShare);
  const folded = useSavedState((state) => state.folded);
  const both = useSelectedSession() !== undefined && folded !== "review";
  return computeWidths({ windowWidth, fontSize, sessionsOpen, sessionsWidth, terminalsShare, both });
}
