import { shallow } from "zustand/shallow";
import type { Terminal } from "../engine";
import { findTerminal, useSessions } from "../sessions/store";
import { useAppearance } from "../shared/appearance";
import { FONT } from "./options";
import { useTerminals } from "./store";
import styles from "./Terminals.module.css";
import { View } from "./View";

/** Each kept screen holds its scrollback, and parses its output even while hidden. */
const KEPT = 8;

/** Holds every kept screen. It is outside React, so that the screens outlive any component. */
export const stage = document.createElement("div");
stage.className = styles.stage ?? "";

/** xterm.js measures its cells once, so the font must be there first. */
export const fontLoaded: Promise<unknown> = Promise.allSettled(
  [400, 700].map((weight) => document.fonts.load(`${weight} 13px "${FONT}"`)),
);

/** The most recently shown is last. */
const views = new Map<string, View>();
let front: View | undefined;

export function frontView(): View | undefined {
  return front;
}

export function focusTerminal(): void {
  if (front) front.focus();
  else document.querySelector<HTMLElement>("[data-launcher] button")?.focus();
}

/** Shows this terminal's screen, making it if need be, or none. */
export function showView(terminal: Terminal | undefined, onFailure: (id: string, error: unknown) => void): void {
  front?.hide();
  front = undefined;
  if (!terminal) return;
  if (views.get(terminal.id)?.terminal.resumes !== terminal.resumes) dropView(terminal.id);
  front = views.get(terminal.id) ?? new View(terminal, stage, (error) => onFailure(terminal.id, error));
  front.show();
  views.delete(terminal.id);
  views.set(terminal.id, front);
  [...views.keys()].slice(0, -KEPT).forEach(dropView);
}

export function dropView(id: string): void {
  if (views.get(id) === front) front = undefined;
  views.get(id)?.dispose();
  views.delete(id);
}

useSessions.subscribe(() => {
  [...views.keys()].filter((id) => !findTerminal(id)).forEach(dropView);
});

// After the new tab has been drawn, and the dialog that asked for it has gone.
useTerminals.subscribe((now, before) => now.started !== before.started && setTimeout(focusTerminal));

useAppearance.subscribe((now, before) => shallow(now, before) || views.forEach((view) => view.applyAppearance()));
