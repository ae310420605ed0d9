import { create } from "zustand";
import { shallow } from "zustand/shallow";
import type { Terminal } from "../engine";
import { keptIn, LET_GO_MS, useKept } from "../sessions/kept";
import { findTerminal, sessions, useSessions } from "../sessions/store";
import { useAppearance } from "../shared/appearance";
import type { Panes } from "./split";
import { frontTerminal, useTerminals } from "./store";
import styles from "./Terminals.module.css";
import { View, type Pane } from "./View";

/** Of the kept sessions' screens. Each parses its output even while hidden. */
const KEPT = 24;
/** Of those, the latest that hold their whole history. */
const DEEP = 2;

/** Holds every kept screen. It is outside React, so that the screens outlive any component. */
export const stage = document.createElement("div");
stage.className = styles.stage ?? "";

/** The most recently shown is last. */
const views = new Map<string, View>();
let shown: View[] = [];
const useFront = create<{ view?: View }>(() => ({}));

/** Why a running terminal could not be attached, by its id. */
export const useFailures = create<Record<string, unknown>>(() => ({}));

export function frontView(): View | undefined {
  return useFront.getState().view;
}

export function useFrontView(): View | undefined {
  return useFront((state) => state.view);
}

export function focusTerminal(): void {
  const front = frontView();
  if (front) front.focus();
  else document.querySelector<HTMLElement>("[data-launcher] button")?.focus();
}

/** Shows these terminals' screens, making them if need be, and no others. */
export function showViews({ main, side }: Panes, front: string | undefined): void {
  function show(terminal: Terminal | undefined, pane: Pane): View[] {
    if (!terminal) return [];
    const view = viewOf(terminal);
    view.show(pane);
    return [view];
  }
  const before = shown;
  shown = [...show(main, side ? "main" : "whole"), ...show(side, "side")];
  before.filter((view) => !shown.includes(view)).forEach(hide);
  useFront.setState({ view: shown.find((view) => view.terminal.id === front) });
  setTimeout(makeRoom, LET_GO_MS);
}

function makeRoom(): void {
  const hidden = [...views.values()].filter((view) => !shown.includes(view)).reverse();
  hidden.splice(KEPT - shown.length).forEach(({ terminal }) => dropView(terminal.id));
  const deep = hidden.filter(({ feed }) => feed.depth !== "short");
  deep.slice(DEEP - 1).forEach(({ feed }) => feed.shorten());
}

function viewOf(terminal: Terminal, isAhead = false): View {
  const { id, resumes } = terminal;
  if (views.get(id)?.terminal.resumes !== resumes) dropView(id);
  const view = views.get(id) ?? new View(terminal, stage, isAhead, (error) => fail(view, error));
  views.delete(id);
  views.set(id, view);
  return view;
}

/** One that fails out of sight gets another try when it is shown. */
function fail(view: View, error: unknown): void {
  dropView(view.terminal.id);
  if (shown.includes(view)) useFailures.setState({ [view.terminal.id]: error });
}

/** Parsing a flood out of sight would hold up the keys, and the engine keeps all that the screen would. */
function hide(view: View): void {
  view.hide(() => dropView(view.terminal.id));
}

function dropView(id: string): void {
  if (views.get(id) === frontView()) useFront.setState({ view: undefined });
  views.get(id)?.dispose();
  views.delete(id);
}

useSessions.subscribe(() => {
  [...views.keys()].filter((id) => !findTerminal(id)).forEach(dropView);
});

useKept.subscribe((now, before) => {
  for (const [id, view] of views) {
    if (!keptIn(now).includes(view.terminal.session) && !shown.includes(view)) dropView(id);
  }
  for (const session of sessions()) {
    const isAhead =
      keptIn(now).includes(session.id) && !keptIn(before).includes(session.id) && session.id !== now.recent[0];
    const terminal = isAhead && frontTerminal(session);
    // xterm.js cannot measure its characters in a column that is folded away.
    if (terminal && !views.has(terminal.id) && stage.clientWidth > 0) hide(viewOf(terminal, true));
  }
});

// After the new tab has been drawn, and the dialog that asked for it has gone.
useTerminals.subscribe((now, before) => now.started !== before.started && setTimeout(focusTerminal));

useAppearance.subscribe((now, before) => shallow(now, before) || views.forEach((view) => view.applyAppearance()));
