import { allSessions, selectSession, useSessions } from "../../../data";
import { call, type Finished, type Session } from "../../../host";
import { toast, toastWarning } from "../../../shared";
import { showText } from "../../../shared/text";
import { openFinish } from "../FinishSheet";
import { openWorktrees } from "../WorktreesDialog";
import { sheetsOpen } from "./useFinish";

/** Tells how each finish went, also one that ended while the window was closed. */
export function followFinishes(): () => void {
  const told = new Map<string, string | undefined>();
  function look(): void {
    const changed = allSessions().filter(({ id, finish }) => told.get(id) !== finish?.type);
    for (const { id, finish } of changed) told.set(id, finish?.type);
    const ended = changed.flatMap((session) =>
      session.finish?.type === "done" ? [{ session, ...session.finish }] : [],
    );
    if (ended.length > 0) tellReports(ended);
    changed.forEach(tellFailure);
  }
  look();
  return useSessions.subscribe(look);
}

/** One toast takes the place of another, so several reports share one. */
function tellReports(ended: { session: Session; report: Finished }[]): void {
  const sentences = ended.map(({ session, report: { summary, kept } }) => {
    call("dismiss_finish", { session: session.id }).catch(() => {});
    return `Finished “${session.title}”. ${summary}${kept === null ? "" : ` The worktree stays. ${kept}`}`;
  });
  const text = showText(sentences.join(" ").replaceAll("\n", " "));
  if (ended.every(({ report }) => report.kept === null)) toast(text);
  else toastWarning(text, { label: "Reopen or remove…", run: openWorktrees });
}

/** It stays with the session until its sheet has shown it. */
function tellFailure(session: Session): void {
  if (session.finish?.type !== "failed" || sheetsOpen.has(session.id)) return;
  const [cause] = session.finish.error.message.split("\n");
  function show(): void {
    selectSession(session.id);
    openFinish(session);
  }
  toastWarning(showText(`“${session.title}” is not finished. ${cause}`), { label: "Show", run: show });
}
