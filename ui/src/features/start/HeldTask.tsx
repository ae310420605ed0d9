import { Play, TriangleAlert, X } from "lucide-react";
import type { ReactElement } from "react";
import { useSession } from "../../data";
import type { SessionId } from "../../host";
import { confirmFirst, Dialog, ErrorWithOutput, useCommands } from "../../shared";
import { openModal } from "../../shared/modal";
import { showLines } from "../../shared/text";
import { releaseTask } from "./heldTasks";

/** For the status bar: what went wrong as the session's worktree was made, and the way past its set-up. */
export function HeldTask({ session: id, className }: { session: SessionId; className?: string }): ReactElement {
  const session = useSession(id);
  const { held_task: task, hook_failure: said } = session?.status === "completed" ? {} : (session ?? {});
  const start = (): void => releaseTask(id, true);
  function forget(): void {
    const prompt = task?.launch.type === "agent" ? task.launch.prompt : null;
    const text = prompt === null ? "It will not start by itself." : showLines(prompt);
    confirmFirst({ title: "Forget the task?", text, action: "Forget", run: () => releaseTask(id, false) });
  }
  // prettier-ignore
  useCommands("This session", [
    { id: "session.start-held", title: "Start the task without its set-up", icon: Play, disabled: !task, run: start },
    { id: "session.forget-held", title: "Forget the task that waits for its set-up", icon: X, disabled: !task, run: forget },
  ]);
  return (
    <>
      {said && (
        <button className={className} onClick={() => showHookFailure(said)}>
          <TriangleAlert size={12} color="var(--accent)" /> Checkout hook failed
        </button>
      )}
      {task && (
        <button
          className={className}
          title={task.problem ?? "The task starts by itself once the set-up succeeds."}
          onClick={start}
        >
          <Play size={12} /> Start the task now
        </button>
      )}
    </>
  );
}

function showHookFailure(said: string): void {
  const message = `Git made this worktree, but its post-checkout hook failed.\n${said}`;
  const hint = "All the committed files are here. What the hook sets up may be missing.";
  openModal(
    <Dialog title="The checkout hook" width={620}>
      <ErrorWithOutput error={{ message, hint }} />
    </Dialog>,
  );
}
