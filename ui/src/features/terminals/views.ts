import { create } from "zustand";
import { shallow } from "zustand/shallow";
import {
  allSessions,
  EVICT_AFTER_MS,
  findTerminal,
  frontTerminal,
  keptSessions,
  useAppearance,
  useKept,
  useSessions,
  useTerminals,
} from "../../data";
import type { Terminal } from "../../host";
import type { Panes } from "./split";
import styles from "./Terminals.module.css";
import { TerminalView, type Pane } from "./TerminalView";

/** How many screens are kept: two for each kept session. Each parses its output even while hidden. */
const KEPT = 8;
/** How many of those hold their whole history, which takes 12 MB for 10,000 lines. */
const WITH_WHOLE_HISTORY = 2;

/** Holds every kept screen. It is outside React, so that the screens outlive any component. */
export const screenContainer = document.createElement("div");
screenContainer.className = styles.stage ?? "";

/** The most recently shown is last. */
const views = new Map<string, TerminalView>();
let shown: TerminalView[] = [];
const useFront = create<{ view?: TerminalView }>(() => ({}));

/** Why a running terminal could not be attached, by its id. */
export const useFailures = create<Record<string, unknown>>(() => ({}));

export function frontView(): TerminalView | undefined {
  return useFront.getState().view;
}

export function useFrontView(): TerminalView | undefined {
  return useFront((state) => state.view);
}

export function focusTerminal(): void {
  const front = frontView();
  if (front) front.focus();
  else document.querySelector<HTMLElement>("[data-launcher] button")?.focus();
}

/** Shows these terminals' screens, making them if need be, and no others. */
export function showViews({ main, side }: Panes, front: string | undefined): void {
  function show(terminal: Terminal | undefined, pane: Pane): TerminalView[] {
    if (!terminal) return [];
    const view = viewOf(terminal);
    view.show(pane);
    return [view];
  }
  const before = shown;
  shown = [...show(main, side ? "main" : "whole"), ...show(side, "side")];
  before.filter((view) => !shown.includes(view)).forEach(hide);
  useFront.setState({ view: shown.find((view) => view.terminal.id === front) });
  setTimeout(evictScreens, EVICT_AFTER_MS);
}

function evictScreens(): void {
  const hidden = [...views.values()].filter((view) => !shown.includes(view)).reverse();
  hidden.splice(KEPT - shown.length).forEach(({ terminal }) => dropView(terminal.id));
  const deep = hidden.filter(({ feed }) => feed.depth !== "short");
  deep.slice(WITH_WHOLE_HISTORY - 1).forEach(({ feed }) => feed.shorten());
}

function viewOf(terminal: Terminal, isAhead = false): TerminalView {
  const { id, resumes } = terminal;
  if (views.get(id)?.terminal.resumes !== resumes) dropView(id);
  const view = views.get(id) ?? new TerminalView(terminal, screenContainer, isAhead, (error) => fail(view, error));
  views.delete(id);
  views.set(id, view);
  return view;
}

/** One that fails out of sight gets another try when it is shown. */
function fail(view: TerminalView, error: unknown): void {
  dropView(view.terminal.id);
  if (shown.includes(view)) useFailures.setState({ [view.terminal.id]: error });
}

/** Parsing a flood out of sight would hold up the keys, and the engine keeps all that the screen would. */
function hide(view: TerminalView): void {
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
    if (!keptSessions(now).includes(view.terminal.session) && !shown.includes(view)) dropView(id);
  }
  for (const session of allSessions()) {
    const isAhead =
      keptSessions(now).includes(session.id) &&
      !keptSessions(before).includes(session.id) &&
      session.id !== now.recent[0];
    const terminal = isAhead && frontTerminal(session);
    // xterm.js cannot measure its characters in a column that is folded away.
    if (terminal && !views.has(terminal.id) && screenContainer.clientWidth > 0) hide(viewOf(terminal, true));
  }
});

// After the new tab has been drawn, and the dialog that asked for it has gone.
useTerminals.subscribe((now, before) => now.started !== before.started && setTimeout(focusTerminal));

useAppearance.subscribe((now, before) => shallow(now, before) || views.forEach((view) => view.applyAppearance()));
