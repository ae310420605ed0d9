import { ArrowDown, ArrowUp, ClipboardCopy, FolderOpen, FolderSearch, GitBranch, MessageSquare } from "lucide-react";
import { useEffect } from "react";
import { copyPath, showInFileManager } from "../editor/actions";
import { baseName, showPath, showText, type Session } from "../engine";
import { followFinishes } from "../git/finish/reports";
import { locateFolder } from "../protection";
import { useCommands, type Command } from "../shared";
import { followHeldTasks } from "../start/setUp";
import { actionsFor } from "./actions";
import { AFTER_A_KEY_MS, expectSession } from "./kept";
import { listed } from "./order";
import { statusOf } from "./status";
import { select, useSelectedSession, useSessionList } from "./store";
import { followLeftWorktrees, openWorktrees } from "./WorktreesDialog";

export function SessionCommands(): null {
  const all = useSessionList();
  const selected = useSelectedSession();
  const open = listed(all);
  const completed = all.filter(({ status }) => status === "completed");
  useEffect(() => {
    const stops = [followLeftWorktrees(), followHeldTasks(), followFinishes()];
    return () => stops.forEach((stop) => stop());
  }, []);

  function step(id: string, title: string, keys: string, by: 1 | -1): Command {
    const index = selected ? open.indexOf(selected) : -1;
    const target = open.at(index < 0 ? Math.min(by, 0) : (index + by) % open.length);
    const icon = by > 0 ? ArrowDown : ArrowUp;
    function run(): void {
      if (!target) return;
      select(target.id);
      // One step is often followed by another.
      expectSession(open.at((open.indexOf(target) + by) % open.length)?.id ?? null, AFTER_A_KEY_MS);
    }
    return { id, group: "Window", title, icon, keys, disabled: !target, run };
  }

  useCommands([
    ...[...open, ...completed]
      .filter((session) => session !== selected)
      .map((session) => ({
        id: `session.show.${session.id}`,
        group: session.status === "completed" ? "Completed sessions" : "Sessions",
        title: showText(session.title),
        detail: `${showPath(baseName(session.project))} · ${session.status === "completed" ? "Completed" : statusOf(session).text}`,
        icon: MessageSquare,
        run: () => select(session.id),
        prepare: () => expectSession(session.id, AFTER_A_KEY_MS),
      })),
    ...(selected ? actionsFor(selected) : []).map(({ label, icon, onSelect }) => ({
      id: `session.${label}`,
      group: "This session",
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
      run: openWorktrees,
    },
    step("session.next", "Next session", "Ctrl+Shift+PageDown", 1),
    step("session.previous", "Previous session", "Ctrl+Shift+PageUp", -1),
  ]);
  return null;
}

function folderCommands(session: Session): Command[] {
  const { workspace, protection } = session;
  const group = "This session";
  // prettier-ignore
  return [
    { id: "session.reveal", group, title: "Show the folder in the file manager", icon: FolderOpen, run: () => showInFileManager(workspace) },
    { id: "session.locate", group, title: "Locate the folder…", detail: "It has moved", icon: FolderSearch, disabled: !protection.is_missing, run: () => locateFolder(session) },
    { id: "session.copy-path", group, title: "Copy the folder’s path", icon: ClipboardCopy, run: () => copyPath(workspace) },
  ];
}
