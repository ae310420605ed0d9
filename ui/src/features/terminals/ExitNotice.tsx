import { Play, RotateCcw } from "lucide-react";
import type { ReactElement } from "react";
import type { Session, Terminal } from "../../host";
import { Button, useAction, useCommands } from "../../shared";
import { Dot } from "../../shared/Dot";
import { showText } from "../../shared/text";
import { close, resume, startAgain } from "./actions";
import styles from "./Terminals.module.css";

/** How a terminal's program ended, and the ways to go on. */
export function ExitNotice({ terminal, session }: { terminal: Terminal; session: Session }): ReactElement {
  const { run, busy } = useAction();
  const failed = Boolean(terminal.exit) && session.status === "failed";
  const lead = session.status === "completed" ? undefined : "primary";
  const canStart = !session.has_lost_worktree;
  const canResume = canStart && terminal.can_resume;
  const title = "Resume the conversation";
  useCommands(
    "Terminal",
    canResume ? [{ id: "terminal.resume", title, icon: Play, run: () => run(() => resume(terminal)) }] : [],
  );

  return (
    <div role="status" className={styles.ended}>
      <Dot tone={failed ? "del" : "dim"} hollow={!failed} />
      <span className={styles.text}>
        <b>{showText(terminal.title)}</b> {howItEnded(terminal.exit, session)}
      </span>
      <Button onClick={() => close(terminal)}>Close the tab</Button>
      {canStart && (
        <Button
          variant={terminal.can_resume ? undefined : lead}
          icon={RotateCcw}
          disabled={busy}
          onClick={() => run(() => startAgain(terminal))}
        >
          Start again
        </Button>
      )}
      {canResume && (
        <Button variant={lead} icon={Play} title={title} disabled={busy} onClick={() => run(() => resume(terminal))}>
          Resume
        </Button>
      )}
    </div>
  );
}

function howItEnded(exit: number | null, { status }: Session): string {
  if (status === "paused" || status === "completed") return `has ended. The session is ${status}.`;
  if (exit === null) return "ended when the engine stopped.";
  if (exit === 127) return "exited with status 127: a command was not found.";
  if (exit > 128 && exit < 160) return `was stopped, with status ${exit}.`;
  return `exited with status ${exit}.`;
}
