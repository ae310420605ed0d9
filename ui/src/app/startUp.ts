import {
  followAgents,
  followAppearance,
  followSessions,
  loadSavedState,
  refreshSessions,
  selectSession,
  whenSessionsLoaded,
} from "../data";
import { rememberTabs } from "../data/rememberTabs";
import { followAttention } from "../features/sessions/attention/follow";
import { openFolder, startDemo } from "../features/start/actions";
import { onDesktopEvent, takeArguments, type Arguments, type DesktopEvent } from "../host/desktop";
import { afterPaint } from "../shared/afterPaint";
import { ignoreHeldEnter, ignoreSecondClick } from "../shared/doubleClick";
import { connectFeatures } from "./connectFeatures";
import { loadWorkbench } from "./LazyWorkbench";
import { followMenus, runFromMenu } from "./menus";
import { askToQuit } from "./Quit";
import { runShortcut } from "./shortcutKeys";
import { limitStyleCache } from "./styleCache";

/** Resolves when there is enough to draw with. Nothing here waits for the engine. */
export async function startUp(): Promise<void> {
  followSessions();
  connectFeatures();
  // Left to itself, the page would ask for its font only once it had text to draw.
  void document.fonts.load('13px "Inter Variable"');
  void whenSessionsLoaded().then(() => afterPaint(loadWorkbench));
  await loadSavedState();
  rememberTabs();
  followAppearance();
  followAgents();
  followAttention();
  followMenus();
  limitStyleCache();
  onDesktopEvent(handleDesktopEvent);
  window.addEventListener("keydown", runShortcut, { capture: true });
  window.addEventListener("keydown", ignoreHeldEnter, { capture: true });
  window.addEventListener("click", ignoreSecondClick, { capture: true });
  window.addEventListener("contextmenu", keepMenuForText);

  applyArguments(await takeArguments());
}

function applyArguments({ folder, session, demo }: Arguments): void {
  if (demo) {
    selectSession(null);
    void startDemo();
  } else if (session || folder) {
    // The session may be newer than the list.
    void whenSessionsLoaded()
      .then(refreshSessions)
      .then(() => (folder === null ? selectSession(session) : openFolder(folder)));
  }
}

function handleDesktopEvent(event: DesktopEvent): void {
  switch (event.type) {
    case "launch":
      return void takeArguments().then(applyArguments);
    case "menu":
      return runFromMenu(event.command);
    case "notification":
      return selectSession(event.session);
    case "quit":
      return askToQuit();
  }
}

/** Away from text, the browser's menu offers only Back and Reload. */
function keepMenuForText(event: MouseEvent): void {
  const editable = event.target instanceof Element && event.target.closest("input, textarea, .xterm");
  if (!editable && !getSelection()?.toString()) event.preventDefault();
}
