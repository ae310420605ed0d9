import { ArrowDown, ArrowUp, ClipboardCopy, FolderOpen, FolderSearch, GitBranch, MessageSquare } from "lucide-react";
import {
  AFTER_A_KEY_MS,
  copyPath,
  inListOrder,
  preloadSession,
  selectSession,
  useSelectedSession,
  useSessionList,
} from "../../data";
import type { Session } from "../../host";
import { revealPath } from "../../host/desktop";
import { toastError, useCommands, type Command } from "../../shared";
import { baseName, showPath, showText } from "../../shared/text";
import { actionsFor } from "./actions";
import { slots } from "./slots";
import { statusOf } from "./status";

export function SessionCommands(): null {
  const all = useSessionList();
  const selected = useSelectedSession();
  const open = inListOrder(all);
  const completed = all.filter(({ status }) => status === "completed");
  function step(id: string, title: string, keys: string, by: 1 | -1): Command {
    const index = selected ? open.indexOf(selected) : -1;
    const target = open.at(index < 0 ? Math.min(by, 0) : (index + by) % open.length);
    const icon = by > 0 ? ArrowDown : ArrowUp;
    function run(): void {
      if (!target) return;
      selectSession(target.id);
      // One step is often followed by another.
      preloadSession(open.at((open.indexOf(target) + by) % open.length)?.id ?? null, AFTER_A_KEY_MS);
    }
    return { id, group: "Window", title, icon, keys, disabled: !target, run };
  }

  useCommands("This session", [
    ...[...open, ...completed]
      .filter((session) => session !== selected)
      .map((session) => ({
        id: `session.show.${session.id}`,
        group: session.status === "completed" ? "Completed sessions" : "Sessions",
        title: showText(session.title),
        detail: `${showPath(baseName(session.project))} · ${session.status === "completed" ? "Completed" : statusOf(session).text}`,
        icon: MessageSquare,
        run: () => selectSession(session.id),
        prepare: () => preloadSession(session.id, AFTER_A_KEY_MS),
      })),
    ...(selected ? actionsFor(selected) : []).map(({ label, icon, onSelect }) => ({
      id: `session.${label}`,
      title: `${label} the session`,
      icon,
      run: onSelect,
    })),
    ...(selected ? folderCommands(selected) : []),
    {
      id: "worktrees",
      group: "Belay",
      title: "Show the worktrees left",
      detail: "Reopen or remove them",
      icon: GitBranch,
      run: slots.openWorktrees,
    },
    step("session.next", "Next session", "Ctrl+Shift+PageDown", 1),
    step("session.previous", "Previous session", "Ctrl+Shift+PageUp", -1),
  ]);
  return null;
}

function folderCommands(session: Session): Command[] {
  const { workspace, protection } = session;
  // prettier-ignore
  return [
    { id: "session.reveal", title: "Show the folder in the file manager", icon: FolderOpen, run: () => void revealPath(workspace).catch(toastError) },
    { id: "session.locate", title: "Locate the folder…", detail: "It has moved", icon: FolderSearch, disabled: !protection.is_missing, run: () => slots.locateFolder(session) },
    { id: "session.copy-path", title: "Copy the folder’s path", icon: ClipboardCopy, run: () => copyPath(workspace) },
  ];
}
