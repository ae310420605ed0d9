import { followAgents } from "../agents/store";
import { followAttention } from "../attention/follow";
import { onNews, takeArguments, type Arguments, type News } from "../engine/desktop";
import { followSessions, refreshSessions, select, whenLoaded } from "../sessions/store";
import { keepTabs } from "../sessions/tabs";
import { afterPaint } from "../shared/afterPaint";
import { followAppearance } from "../shared/appearance";
import { ignoreHeldEnter, ignoreSecondClick } from "../shared/doubleClick";
import { loadMemory } from "../shared/memory";
import { openFolder, startDemo } from "../start/actions";
import { loadWorkbench } from "./LateWorkbench";
import { followMenus, runFromMenu } from "./menus";
import { askToQuit } from "./Quit";
import { runShortcut } from "./shortcutKeys";
import { boundStyleCache } from "./styleCache";

/** Resolves when there is enough to draw with. Nothing here waits for the engine. */
export async function startUp(): Promise<void> {
  followSessions();
  // Left to itself, the page would ask for its font only once it had text to draw.
  void document.fonts.load('13px "Inter Variable"');
  void whenLoaded().then(() => afterPaint(loadWorkbench));
  await loadMemory();
  keepTabs();
  followAppearance();
  followAgents();
  followAttention();
  followMenus();
  boundStyleCache();
  onNews(hear);
  window.addEventListener("keydown", runShortcut, { capture: true });
  window.addEventListener("keydown", ignoreHeldEnter, { capture: true });
  window.addEventListener("click", ignoreSecondClick, { capture: true });
  window.addEventListener("contextmenu", keepMenuForText);

  actOn(await takeArguments());
}

function actOn({ folder, session, demo }: Arguments): void {
  if (demo) {
    select(null);
    void startDemo();
  } else if (session || folder) {
    // The session may be newer than the list.
    void whenLoaded()
      .then(refreshSessions)
      .then(() => (folder === null ? select(session) : openFolder(folder)));
  }
}

function hear(news: News): void {
  switch (news.type) {
    case "launch":
      return void takeArguments().then(actOn);
    case "menu":
      return runFromMenu(news.command);
    case "notification":
      return select(news.session);
    case "quit":
      return askToQuit();
  }
}

/** Away from text, the browser's menu offers only Back and Reload. */
function keepMenuForText(event: MouseEvent): void {
  const editable = event.target instanceof Element && event.target.closest("input, textarea, .xterm");
  if (!editable && !getSelection()?.toString()) event.preventDefault();
}
