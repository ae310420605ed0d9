import { useEffect } from "react";
import { bringToFront, isLive, startTerminal, useTerminals } from "../../data";
import type { Session, Terminal } from "../../host";
import { toastError } from "../../shared";

export const SPLIT_KEYS = "Ctrl+Shift+\\";

export interface Panes {
  main: Terminal | undefined;
  /** Only in a split. */
  side?: Terminal;
}

export function usePanes({ id, terminals }: Session, front: Terminal | undefined): Panes {
  const split = useTerminals((state) => state.split[id]);
  const [main, side] = [split?.main, split?.side].map((wanted) => terminals.find((each) => each.id === wanted));
  const lostOne = split !== undefined && !(main && side);
  useEffect(() => void (lostOne && setSplit(id, undefined)), [id, lostOne]);
  return main && side && (front === main || front === side) ? { main, side } : { main: front };
}

/** Shows an agent and a shell at once, starting a shell if there is none to spare, or goes back to the main pane. */
export function toggleSplit(session: Session, { main: front, side }: Panes): void {
  if (!front) return;
  if (side) {
    setSplit(session.id, undefined);
    return bringToFront(front);
  }
  const main = front.has_agent ? front : (session.terminals.findLast((each) => each.has_agent) ?? front);
  const spare = (each: Terminal): boolean => each !== main && each.is_shell && isLive(each);
  const shell = spare(front) ? front : session.terminals.findLast(spare);
  const showBeside = (shell: Terminal): void => {
    setSplit(session.id, { main: main.id, side: shell.id });
    bringToFront(shell);
  };
  if (shell) showBeside(shell);
  else startTerminal(session.id, { type: "shell" }, showBeside).catch(toastError);
}

function setSplit(session: string, panes: { main: string; side: string } | undefined): void {
  useTerminals.setState(({ split }) => ({ split: { ...split, [session]: panes } }));
}
