import type { ITerminalOptions, ITheme } from "@xterm/xterm";
import { useAppearance } from "../shared/appearance";

export const FONT = "JetBrains Mono";

const DARK: ITheme = {
  background: "#111316",
  foreground: "#e4e7eb",
  cursor: "#e4e7eb",
  cursorAccent: "#111316",
  selectionBackground: "#2c4462",
  overviewRulerBorder: "#111316",
  black: "#20242a",
  red: "#f2807a",
  green: "#5cc98a",
  yellow: "#e8b65a",
  blue: "#7ab3f5",
  magenta: "#c5a3f5",
  cyan: "#5cc6cf",
  white: "#c9ced6",
  brightBlack: "#7d8793",
  brightRed: "#ffa19c",
  brightGreen: "#84e0aa",
  brightYellow: "#f7d088",
  brightBlue: "#a1cbfc",
  brightMagenta: "#dcc3ff",
  brightCyan: "#8adfe6",
  brightWhite: "#ffffff",
};

const LIGHT: ITheme = {
  background: "#ffffff",
  foreground: "#1b1f24",
  cursor: "#1b1f24",
  cursorAccent: "#ffffff",
  selectionBackground: "#c9def7",
  overviewRulerBorder: "#ffffff",
  black: "#1b1f24",
  red: "#bd2c26",
  green: "#15753f",
  yellow: "#946200",
  blue: "#1763c4",
  magenta: "#7a3fc9",
  cyan: "#0e7c86",
  white: "#c9ced6",
  brightBlack: "#5c6571",
  brightRed: "#d63f38",
  brightGreen: "#1c8c4d",
  brightYellow: "#b07500",
  brightBlue: "#2b78db",
  brightMagenta: "#9157e0",
  brightCyan: "#14919c",
  brightWhite: "#ffffff",
};

/** The options that follow the user's settings. */
export function appearanceOptions(): ITerminalOptions {
  const { dark, terminal_font_size, terminal_scrollback } = useAppearance.getState();
  return {
    theme: dark ? DARK : LIGHT,
    fontSize: terminal_font_size,
    scrollback: terminal_scrollback,
    // Most programs choose their colours for a dark background, and some of those vanish on a light one.
    minimumContrastRatio: dark ? 1 : 3,
  };
}
