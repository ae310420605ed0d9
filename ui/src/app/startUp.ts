import { followAgents } from "../agents/store";
import { takeArguments } from "../engine/desktop";
import { followSessions, select, whenLoaded } from "../sessions/store";
import { followAppearance } from "../shared/appearance";
import { commandForKey } from "../shared/commands";
import { loadMemory } from "../shared/memory";
import { openFolder, startDemo } from "../start/actions";

/** Resolves when there is enough to draw with. Nothing here waits for the engine. */
export async function startUp(): Promise<void> {
  const given = takeArguments();
  followSessions();
  await loadMemory();
  followAppearance();
  followAgents();
  window.addEventListener("keydown", runShortcut, { capture: true });
  window.addEventListener("contextmenu", keepMenuForText);

  const { folder, demo } = await given;
  if (demo) {
    select(null);
    void startDemo();
  } else if (folder !== null) {
    void whenLoaded().then(() => openFolder(folder));
  }
}

/** It listens on the way down, so it is ahead of the terminal. */
function runShortcut(event: KeyboardEvent): void {
  const command = commandForKey(event);
  if (!command || document.querySelector("[role=dialog]")) return;
  event.preventDefault();
  event.stopPropagation();
  command.run();
}

/** Away from text, the browser's menu offers only Back and Reload. */
function keepMenuForText(event: MouseEvent): void {
  const editable = event.target instanceof Element && event.target.closest("input, textarea, .xterm");
  if (!editable && !getSelection()?.toString()) event.preventDefault();
}
