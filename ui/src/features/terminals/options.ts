import type { ISearchOptions } from "@xterm/addon-search";
import type { ITerminalOptions, ITheme } from "@xterm/xterm";
import { fontList, useAppearance } from "../../data";
import { BUNDLED_FONTS } from "./fonts";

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
  const { dark, terminal_font, terminal_font_size, terminal_screen_reader } = useAppearance.getState();
  return {
    theme: dark ? DARK : LIGHT,
    fontFamily: fontList(terminal_font, [...BUNDLED_FONTS, "monospace"].join()),
    screenReaderMode: terminal_screen_reader,
    fontSize: terminal_font_size,
    // Most programs choose their colours for a dark background, and some of those vanish on a light one.
    minimumContrastRatio: dark ? 1 : 3,
  };
}

/** How many matches are marked and counted. Stepping reaches the rest too. */
export const MOST_MATCHES = 1000;

/** Case matters only if the query has a capital. */
export function searchOptions(query: string, dark: boolean): ISearchOptions {
  const [match, accent] = dark ? ["#54401a", "#f2a33c"] : ["#fde7b8", "#9e5500"];
  return {
    caseSensitive: query !== query.toLowerCase(),
    decorations: {
      matchBackground: match,
      matchOverviewRuler: accent,
      activeMatchBorder: accent,
      activeMatchColorOverviewRuler: accent,
    },
  };
}
