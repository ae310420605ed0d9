import { create } from "zustand";
import { call, type Appearance, type Theme } from "../engine";
import { follow } from "../engine/follow";
import { useMemory } from "./memory";
import { toastError } from "./toast";

interface State extends Appearance {
  /** The scheme in force, once the system has had its say. */
  dark: boolean;
}

export const useAppearance = create<State>(() => ({
  theme: "system",
  terminal_font_size: 13,
  terminal_scrollback: 10_000,
  problem: null,
  dark: false,
}));

export function followAppearance(): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  function paint(): void {
    const { theme } = useAppearance.getState();
    document.documentElement.dataset.theme = theme;
    useAppearance.setState({ dark: theme === "system" ? system.matches : theme === "dark" });
  }
  const { theme } = useMemory.getState();
  if (theme === "light" || theme === "dark") useAppearance.setState({ theme });
  paint();
  system.addEventListener("change", paint);
  follow("settings", async () => {
    const appearance = await call("get_appearance", {});
    useAppearance.setState(appearance);
    useMemory.setState({ theme: appearance.theme });
    paint();
  });
}

export function setTheme(theme: Theme): void {
  call("set_setting", { key: "theme", value: theme }).catch(toastError);
}
