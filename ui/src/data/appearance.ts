import { create } from "zustand";
import { call, type Appearance, type Theme } from "../host";
import { toastError, useShortcuts } from "../shared";
import { engineQuery, subscribe } from "./queries";
import { useSavedState } from "./savedState";
import { SHORTCUTS } from "./shortcuts";

interface State extends Appearance {
  /** The scheme in force, once the system has had its say. */
  dark: boolean;
}

export const useAppearance = create<State>(() => ({
  theme: "system",
  window_font: null,
  terminal_font: null,
  terminal_font_size: 12,
  terminal_scrollback: 10_000,
  terminal_screen_reader: false,
  notify_needs_you: true,
  notify_finished: true,
  keys: {},
  problem: null,
  dark: false,
}));

useShortcuts.setState({ all: SHORTCUTS });
useAppearance.subscribe(({ keys }) => useShortcuts.setState({ chosen: keys }));

export function followAppearance(): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  function paint(): void {
    const { theme, window_font } = useAppearance.getState();
    document.documentElement.style.setProperty("--sans", window_font && fontList(window_font, "var(--bundled-sans)"));
    document.documentElement.dataset.theme = theme;
    useAppearance.setState({ dark: theme === "system" ? system.matches : theme === "dark" });
    reportColours();
  }
  const { theme } = useSavedState.getState();
  if (theme === "light" || theme === "dark") useAppearance.setState({ theme });
  paint();
  system.addEventListener("change", paint);
  subscribe(engineQuery("get_appearance", {}), (appearance) => {
    useAppearance.setState(appearance);
    useSavedState.setState({ theme: appearance.theme });
    paint();
  });
}

/** Programs ask their terminal for its colours to choose a light or dark look, and the engine answers for it. */
function reportColours(): void {
  const { color, backgroundColor } = getComputedStyle(document.body);
  // It fails only with the engine, and is sent again when that is back.
  call("set_colours", { foreground: channels(color), background: channels(backgroundColor) }).catch(() => {});
}

/** The user's font, with others for the characters that it lacks. */
export function fontList(chosen: string | null, others: string): string {
  return chosen === null ? others : `"${CSS.escape(chosen)}", ${others}`;
}

function channels(rgb: string): [number, number, number] {
  const [red = 0, green = 0, blue = 0] = rgb.match(/\d+/g)?.map(Number) ?? [];
  return [red, green, blue];
}

export function setTheme(theme: Theme): void {
  call("set_setting", { key: "theme", value: theme }).catch(toastError);
}
