import { AppWindow, ClipboardCopy, FolderOpen, SquarePen } from "lucide-react";
import { bringToFront, copyPath, findSession, revealColumn, showStarted, useTerminals } from "../../../data";
import { openInApplication } from "../../../formats";
import { call, type OsText, type SessionId } from "../../../host";
import { revealPath } from "../../../host/desktop";
import { toastError, toMenuItem, type Command, type MenuItem } from "../../../shared";

/** `path` is relative to the workspace, and `line` counts from 1. An editor that needs a terminal gets a tab. */
export function openInEditor(session: SessionId, path: OsText, line?: number): void {
  const opening = call("open_in_editor", { session, path, line: line ?? null, size: useTerminals.getState().size });
  showStarted(opening, (terminal) => {
    revealColumn("terminals");
    bringToFront(terminal);
  }).catch(toastError);
}

/** What can be done with a file outside Belay. Without a path they are all disabled. */
export function fileCommands(session: SessionId, path: OsText | undefined, line: () => number | undefined): Command[] {
  const file = path ?? "";
  const full = (): OsText => `${findSession(session)?.workspace}/${file}`;
  const disabled = path === undefined;
  const isNoFile = disabled || file.endsWith("/");
  const versions = { session, path: file, scope: null };
  // prettier-ignore
  return [
    { id: "editor", title: "Open in your editor", keys: "O", icon: SquarePen, disabled: isNoFile, run: () => openInEditor(session, file, line()) },
    { id: "application", title: "Open in its application", icon: AppWindow, disabled: isNoFile, run: () => openInApplication(versions, "new") },
    { id: "old-application", title: "Open the old version in its application", icon: AppWindow, disabled: isNoFile, run: () => openInApplication(versions, "old") },
    { id: "reveal", title: "Show in the file manager", keys: "Shift+O", icon: FolderOpen, disabled, run: () => void revealPath(full()).catch(toastError) },
    { id: "copy-path", title: "Copy the path", keys: "Y", icon: ClipboardCopy, disabled, run: () => copyPath(file) },
    { id: "copy-full-path", title: "Copy the full path", keys: "Shift+Y", icon: ClipboardCopy, disabled, run: () => copyPath(full()) },
  ];
}

export function fileItems(session: SessionId, path: OsText, line: () => number | undefined): MenuItem[] {
  return fileCommands(session, path, line).map(toMenuItem);
}
