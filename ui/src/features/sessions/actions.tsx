import {
  ArrowRightLeft,
  Check,
  Download,
  Lock,
  Pause,
  Pencil,
  Play,
  RotateCcw,
  Trash2,
  type LucideIcon,
} from "lucide-react";
import { activateSession, allSessions, isLive, updateSession } from "../../data";
import { call, type Session } from "../../host";
import { confirmFirst, toast, toastError } from "../../shared";
import { AskDialog } from "../../shared/AskDialog";
import { closeModal, openModal } from "../../shared/modal";
import { showText } from "../../shared/text";
import { slots } from "./slots";

export interface Action {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  onSelect: () => void;
}

/** What can be done to a session as it stands, for its menu and the palette. */
export function actionsFor(session: Session): Action[] {
  const { status } = session;
  const actions: (Action | false)[] = [
    { label: "Rename", icon: Pencil, onSelect: () => rename(session) },
    { label: "Hand over", icon: ArrowRightLeft, onSelect: () => slots.openHandOver(session) },
    { label: "Export", icon: Download, onSelect: () => slots.openExport(session) },
    { label: "Sandbox", icon: Lock, onSelect: () => slots.openSandbox(session) },
    status === "paused" && { label: "Resume", icon: Play, onSelect: () => activateSession(session) },
    status === "completed" &&
      !session.has_lost_worktree && { label: "Reopen", icon: RotateCcw, onSelect: () => activateSession(session) },
    (status === "active" || status === "failed") && {
      label: "Pause",
      icon: Pause,
      onSelect: () => pauseOrComplete(session, "paused"),
    },
    status !== "completed" && { label: "Complete", icon: Check, onSelect: () => pauseOrComplete(session, "completed") },
    { label: "Delete", icon: Trash2, danger: true, onSelect: () => remove(session) },
  ];
  return actions.filter((action) => action !== false);
}

function rename(session: Session): void {
  openModal(
    <AskDialog
      title="Rename the session"
      label="Title"
      action="Rename"
      initial={session.title}
      onClose={closeModal}
      onSubmit={(title) => updateSession(session.id, { title })}
    />,
  );
}

function pauseOrComplete(session: Session, status: "paused" | "completed"): void {
  const action = status === "paused" ? "Pause" : "Complete";
  const before = session.status === "paused" ? "paused" : "active";
  const undo = { label: "Undo", run: () => void updateSession(session.id, { status: before }).catch(toastError) };
  const ending = whatEnds(session);
  const worktree = status === "completed" ? whatStays(session) : "";
  const leavesWorktree = worktree !== "";
  const run = (): void =>
    void updateSession(session.id, { status }).then(
      // A worktree that it leaves is named instead, with the way to reopen it.
      () => leavesWorktree || toast(`${action}d ${quoted(session)}`, ending ? undefined : undo),
      toastError,
    );
  if (!ending) return run();
  confirmFirst({
    title: `${action} ${quoted(session)}?`,
    text: `${ending}Your files stay as they are.${worktree}`,
    action,
    run,
  });
}

function remove(session: Session): void {
  const pending = session.to_review > 0 ? ", with the changes that you have not reviewed" : "";
  confirmFirst({
    title: `Delete ${quoted(session)}?`,
    text: `${whatEnds(session)}The session and its turns are removed for good. Your files stay as they are${pending}.${whatStays(session)}`,
    action: "Delete",
    run: () => void call("delete_session", { session: session.id }).catch(toastError),
  });
}

function whatStays({ id, branch, has_lost_worktree, workspace }: Session): string {
  const isShared = allSessions().some((it) => it.id !== id && it.workspace === workspace && it.status !== "completed");
  if (branch === null || has_lost_worktree || isShared) return "";
  return ` So do its worktree and the branch ${showText(branch)}, which you can reopen or remove later.`;
}

function whatEnds(session: Session): string {
  const names = session.terminals.filter(isLive).map(({ title }) => showText(title));
  if (names.length === 0) return "";
  const list = [...new Set(names)].join(", ");
  return names.length === 1 ? `This ends ${list}. ` : `This ends its ${names.length} running terminals (${list}). `;
}

function quoted({ title }: Session): string {
  const characters = [...showText(title)];
  return `“${characters.length > 60 ? `${characters.slice(0, 59).join("")}…` : characters.join("")}”`;
}
