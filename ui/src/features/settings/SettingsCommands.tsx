import { AArrowDown, AArrowUp, ALargeSmall, Settings } from "lucide-react";
import { call } from "../../host";
import { toastError, useCommands } from "../../shared";
import { SECTIONS } from "./sections";
import { openSettings } from "./SettingsDialog";

const FONT_SIZE = "terminal.font_size";

/** Each press starts from what the one before has saved. */
let resizing = Promise.resolve();

function resizeText(step: 1 | -1 | "usual"): void {
  async function resize(): Promise<void> {
    const size = (await call("list_settings", {})).settings.find(({ key }) => key === FONT_SIZE);
    if (!size) return;
    const value = step === "usual" ? size.default : String(Number(size.value) + step);
    await call("set_setting", { key: FONT_SIZE, value });
  }
  resizing = resizing.then(resize).catch(toastError);
}

export function SettingsCommands(): null {
  const commands = [
    { id: "settings", title: "Settings", icon: Settings, keys: "Ctrl+,", run: () => openSettings() },
    ...SECTIONS.map((section) => ({
      id: `settings.${section.title}`,
      title: `Settings: ${section.title}`,
      detail: section.detail,
      icon: section.icon,
      run: () => openSettings(section),
    })),
    { id: "text.larger", title: "Larger terminal text", icon: AArrowUp, keys: "Ctrl+=", run: () => resizeText(1) },
    { id: "text.smaller", title: "Smaller terminal text", icon: AArrowDown, keys: "Ctrl+-", run: () => resizeText(-1) },
    {
      id: "text.usual",
      title: "Terminal text of the usual size",
      icon: ALargeSmall,
      keys: "Ctrl+0",
      run: () => resizeText("usual"),
    },
  ];
  useCommands("Settings", commands);
  return null;
}
