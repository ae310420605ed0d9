import { useAppearance, useSavedState, useSessions } from "../data";
import { colourMenuBar, fillMenu, type NativeItem } from "../host/desktop";
import { availableCommands, boundKeys, isMac, isShortcut, runCommand } from "../shared";

/** Commands by id, with their names in the menu. Null is a separator. */
type Entry = [id: string, title: string] | null;

// prettier-ignore
const MENUS: Record<string, Entry[]> = {
  File: [
    ["session.new", "New Session…"], ["demo", "Try the Demo"], null,
    ["review.editor", "Open in Editor"], ["review.reveal", "Show in File Manager"], ["review.copy-path", "Copy Path"], null,
    ["removed", "Recently Removed"], ["agents", "Agents"], ["capabilities", "Capabilities"], ["storage", "Storage"],
    // A Mac has these in the program's own menu.
    ...(isMac() ? [] : ([["settings", "Settings"], null, ["quit", "Quit"]] satisfies Entry[])),
  ],
  Session: [
    ["attention.next", "Next That Needs You"], ["session.next", "Next"], ["session.previous", "Previous"], ["sessions.filter", "Filter"], null,
    ["session.Rename", "Rename…"], ["session.Hand over", "Hand Over…"], ["session.Export", "Export…"], ["session.Sandbox", "Sandbox…"], null,
    ["check.run", "Run Check"], ["check.show", "Show Check’s Output"], ["check.send", "Send Failure to Agent"], null,
    ["git.commit", "Commit…"], ["git.finish", "Finish…"], null,
    ["session.Pause", "Pause"], ["session.Complete", "Complete"], ["session.Delete", "Delete…"],
  ],
  Review: [
    ["go.review", "Go to Review"], ["review.timeline", "Timeline"], ["review.files", "All Files"], ["review.refresh", "Refresh"], null,
    ["review.seen", "Mark File as Seen or Not"], ["review.mine", "This Is Mine"], ["review.accept-file", "Accept File"], ["review.revert-file", "Revert File"], null,
    ["review.accept-all", "Accept All"], ["review.revert-all", "Revert All…"], null,
    ["review.undo", "Undo Decision"], ["review.redo", "Redo Decision"],
  ],
  Terminal: [
    ["go.terminal", "Go to Terminal"], ["start.shell", "New Shell"], ["go.message", "Write a Message"], ["context.show", "What Will Be Sent"], ["capabilities.loaded", "What Is Loaded"],
    ["suggestion", "Go to Suggestion"], ["transcript", "Show or Hide Transcript"], null,
    ["terminal.find", "Find"], ["terminal.link", "Open a Link…"], ["terminal.split", "Split or Join"], null,
    ["terminal.next", "Next Tab"], ["terminal.previous", "Previous Tab"], null,
    ["terminal.stop", "Stop Program"], ["terminal.close", "Close Tab"],
  ],
  View: [
    ["palette", "Commands…"], ["search", "Search All Sessions…"], null,
    ["sessions.toggle", "Show or Hide Sessions"], ["fold.terminals", "Show or Hide Terminals"], ["fold.review", "Show or Hide Review"], ["review.fill", "Fill Window with Review"], null,
    ["text.larger", "Larger Terminal Text"], ["text.smaller", "Smaller Terminal Text"], ["text.usual", "Usual Terminal Text"], null,
    ["theme.light", "Light"], ["theme.dark", "Dark"], ["theme.system", "Follow the System"],
  ],
  Help: [["shortcuts", "Keyboard Shortcuts"]],
};

/** Filling a native menu holds up the window, so it waits until keys and clicks have paused this long. */
const IDLE_MS = 700;

/** Keeps the native menus in step with the commands, but never while the user is waiting for something else. */
export function followMenus(): void {
  const sent = new Map<string, string>();
  function update(): void {
    const commands = new Map(hasDialog() ? [] : availableCommands().map((command) => [command.id, command]));
    const describe = (entry: Entry): NativeItem => {
      if (!entry) return null;
      const [id, title] = entry;
      const usual = commands.get(id)?.keys;
      const keys = usual && isShortcut(usual) ? boundKeys(usual) : undefined;
      return { id, title, keys, enabled: commands.has(id) || id === "quit" };
    };
    for (const [title, entries] of Object.entries(MENUS)) {
      const items = entries.map(describe);
      if (sent.get(title) === JSON.stringify(items)) continue;
      sent.set(title, JSON.stringify(items));
      fillMenu(title, items).catch(() => sent.delete(title));
    }
  }
  let timer = setTimeout(update, IDLE_MS);
  function updateWhenIdle(): void {
    clearTimeout(timer);
    timer = setTimeout(update, IDLE_MS);
  }
  useSessions.subscribe((now, before) => !before.listing && updateWhenIdle());
  useSavedState.subscribe((now, before) => now.session !== before.session && updateWhenIdle());
  for (const type of ["keyup", "pointerup"]) window.addEventListener(type, updateWhenIdle, { capture: true });
  // The pointer leaves the page on its way to the menus.
  document.documentElement.addEventListener("mouseleave", update);

  colourBar();
  useAppearance.subscribe((now, before) => now.dark !== before.dark && colourBar());
}

/** As with keys, nothing acts behind a dialog. */
export function runFromMenu(id: string): void {
  if (!hasDialog()) runCommand(id);
}

export function hasDialog(): boolean {
  return document.querySelector("[role=dialog]") !== null;
}

function colourBar(): void {
  const probe = document.body.appendChild(document.createElement("i"));
  const [background = "", text = "", line = ""] = ["panel", "text", "line"].map((name) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  });
  probe.remove();
  void colourMenuBar(background, text, line);
}
