import { SHORTCUTS, useSavedState, useSessions } from "../data";
import { commandForKey, disabledCommands, isPressed, sayWhyNot } from "../shared";
import { hasDialog } from "./menus";

/** Outside a terminal, text fields and views have their own use for these. */
const LOCAL = ["keys.copy", "keys.paste", "keys.find"];

const NO_OTHER_SESSION = "There is no other session to go to.";
const NO_TAB = "This session has no terminal.";

/** For the shortcuts whose commands are not always offered, by their setting. */
const WHY_NOT: Record<string, string> = {
  "keys.next_session": NO_OTHER_SESSION,
  "keys.previous_session": NO_OTHER_SESSION,
  "keys.attention": "No other session needs you.",
  "keys.suggestion": "No suggested command is waiting.",
  "keys.message": "No agent is running in the tab in front.",
  "keys.paste_waiting": "This needs a running agent in the current tab, and a comment or revert to send.",
  "keys.close_tab": NO_TAB,
  "keys.next_tab": NO_TAB,
  "keys.previous_tab": NO_TAB,
};

/** Runs a shortcut, or says why it cannot. It listens on the way down, so it is ahead of the terminal. */
export function runShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.isComposing || hasDialog()) return;
  const run = commandForKey(event)?.run ?? explainerFor(event);
  if (!run) return;
  event.preventDefault();
  event.stopPropagation();
  run();
}

function explainerFor(event: KeyboardEvent): (() => void) | undefined {
  const shortcut = SHORTCUTS.find(({ keys, setting }) => !LOCAL.includes(setting) && isPressed(keys, event));
  if (!shortcut) return undefined;
  const { title, keys, setting } = shortcut;
  const general = !useSessions.getState().listing
    ? "Belay’s engine has not answered yet."
    : useSavedState.getState().session === ""
      ? "No session is on show. Choose one, or open a folder."
      : WHY_NOT[setting];
  return () => sayWhyNot({ title, whyNot: disabledCommands(keys)[0]?.whyNot ?? general });
}
