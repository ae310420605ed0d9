// The code names a shortcut by its usual keys on Linux, such as "Ctrl+Shift+N". Here that becomes the keys that are bound.

import { create } from "zustand";

/** A shortcut that acts throughout the window, with its usual keys on Linux and on a Mac. */
interface Shortcut {
  setting: string;
  keys: string;
  mac: string;
}

/** `chosen` has the user's own keys, by setting. */
export const useShortcuts = create<{ all: Shortcut[]; chosen: Partial<Record<string, string>> }>(() => ({
  all: [],
  chosen: {},
}));

export function isMac(): boolean {
  return navigator.platform.startsWith("Mac");
}

/** The keys bound in place of these usual ones, or undefined if they are turned off. */
export function boundKeys(usual: string): string | undefined {
  const { all, chosen } = useShortcuts.getState();
  const shortcut = all.find(({ keys }) => keys === usual);
  if (!shortcut) return isMac() ? usual.replace("Ctrl+", "Cmd+") : usual;
  const keys = chosen[shortcut.setting] ?? (isMac() ? shortcut.mac : usual);
  return keys === "none" ? undefined : keys;
}

/** As `boundKeys`, for a component that shows them. */
export function useBoundKeys(usual: string | undefined): string | undefined {
  return useShortcuts(() => usual && boundKeys(usual));
}

/** Whether the keys act throughout the window. Terminals have no code for these, so no program needs them. */
export function isShortcut(usual: string): boolean {
  return usual.startsWith("Ctrl+Shift+") || useShortcuts.getState().all.some(({ keys }) => keys === usual);
}

export function isPressed(usual: string, event: KeyboardEvent): boolean {
  const keys = boundKeys(usual);
  return keys !== undefined && keys === pressedKeys(event);
}

const MAC_SYMBOLS = Object.entries({ Ctrl: "⌃", Alt: "⌥", Shift: "⇧", Cmd: "⌘" });

/** Bound keys, as people read them: "Ctrl Shift N", or "⇧⌘N" on a Mac. */
export function formatKeys(keys: string): string {
  const parts = keys.replace("Enter", "↵").split(/\+(?=.)/);
  if (!isMac()) return parts.join(" ").replace("Cmd", "Super");
  return MAC_SYMBOLS.map(([name, symbol]) => (parts.includes(name) ? symbol : "")).join("") + parts.at(-1);
}

/** What to show for a command's keys in running text, or "" if it has none. */
export function showKeys(usual: string | undefined): string {
  const keys = usual && boundKeys(usual);
  return keys ? formatKeys(keys) : "";
}

/** Bound keys, as `aria-keyshortcuts` takes them. */
export function ariaKeys(keys: string | undefined): string | undefined {
  return keys?.replace("Ctrl", "Control").replace("Cmd", "Meta").replace(/Esc$/, "Escape");
}

/** A key press as the settings write it. */
export function pressedKeys(event: KeyboardEvent): string {
  const held = { Cmd: event.metaKey, Ctrl: event.ctrlKey, Alt: event.altKey, Shift: event.shiftKey };
  // Whether a plus takes Shift depends on the layout, and people press Ctrl and plus either way.
  if (event.key === "+") held.Shift = false;
  const modifiers = Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
  return [...modifiers, unshiftedName(event)].join("+");
}

const PUNCTUATION: Record<string, string> = {
  Backquote: "`",
  Minus: "-",
  Equal: "=",
  Backslash: "\\",
  Semicolon: ";",
  Quote: "'",
  Comma: ",",
  Period: ".",
  Slash: "/",
};

function unshiftedName(event: KeyboardEvent): string {
  if (event.key === "+") return "=";
  if (event.key === " ") return "Space";
  const name = keyName(event);
  // Ctrl+_ is a shell's undo, wherever the layout has it.
  if (name === "_") return "-";
  if (/^[\w[\]]+$/.test(name) || Object.values(PUNCTUATION).includes(name)) return name;
  return PUNCTUATION[event.code] ?? /^(?:Digit|Key)(.)$/.exec(event.code)?.[1] ?? name;
}

/** The letter on the key or, in a layout without Latin letters, the one at that place on a US keyboard. */
export function keyName(event: KeyboardEvent): string {
  if (/^[a-z]$/i.test(event.key)) return event.key.toUpperCase();
  if (event.code === "BracketLeft") return "[";
  if (event.code === "BracketRight") return "]";
  return /^Key[A-Z]$/.test(event.code) && /^\p{L}$/u.test(event.key) ? event.code.slice(3) : event.key;
}
