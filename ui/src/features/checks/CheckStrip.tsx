import { FlaskConical, Pencil, Play, ScrollText, Send, Square } from "lucide-react";
import type { ReactElement } from "react";
import { badgeOf, isFailure, isOutOfDate, isRunning, liveAgents } from "../../data";
import type { Session } from "../../host";
import { Button, IconButton, Spinner, useCommands } from "../../shared";
import { showText } from "../../shared/text";
import { runCheck, sendFailure, stopCheck } from "./actions";
import { editCheck, openCheck } from "./CheckDialog";
import styles from "./Checks.module.css";
import { headline, remark } from "./describe";
import { canRun, commandOf, useCheckRun, useChecks } from "./store";

const KEYS = "Ctrl+Shift+Y";

interface Props {
  session: Session;
  /** The past turn on show. Without one, the strip is about the files as they are. */
  turn?: number;
}

/** At the foot of the review, where its coming moves no text. */
export function CheckStrip({ session, turn }: Props): ReactElement | null {
  const checks = useChecks(session.id);
  const run = useCheckRun(session.id, turn);
  const running = isRunning(useCheckRun(session.id));
  const [command, problem] = [commandOf(checks), checks?.project.problem ?? null];
  const open = session.status !== "completed";
  const failed = run !== undefined && isFailure(run);
  const show = (): void => openCheck(session, turn);
  const send = (): void => void (run && sendFailure(session, run));
  const start = (): void => (canRun(checks) ? runCheck(session) : openCheck(session));

  const whyNot = "This session is completed. Reopen it to run its check.";
  // prettier-ignore
  useCommands("Checks", [
    { id: "check.run", title: "Run the project’s check", detail: "Tests", icon: Play, keys: KEYS, disabled: !open, whyNot, run: start },
    { id: "check.stop", title: "Stop the check", icon: Square, disabled: !running, run: () => stopCheck(session) },
    { id: "check.edit", title: "Change the check’s command", icon: Pencil, disabled: !open, run: () => editCheck(session) },
    { id: "check.show", title: "Show the check’s output", icon: ScrollText, disabled: !run, run: show },
    { id: "check.send", title: "Send the check’s failure to the agent", icon: Send, disabled: !failed, run: send },
  ]);

  const isNow = turn === undefined && open;
  const shown = run?.command ?? command ?? checks?.proposals[0];
  if (!run && !(isNow && (shown !== undefined || problem !== null))) return null;
  const { icon: Icon, tone } = run ? badgeOf(run) : { icon: FlaskConical, tone: "dim" };
  const title = problem !== null ? "A mistake in .belay.toml" : command === null ? "No check yet" : "Check";

  function action(): ReactElement {
    if (running) return <IconButton icon={Square} label="Stop the check" onClick={() => stopCheck(session)} />;
    if (!canRun(checks))
      return <Button onClick={show}>{problem !== null ? "Show" : command === null ? "Set up…" : "Approve…"}</Button>;
    if (!run || !isOutOfDate(run)) return <IconButton icon={Play} label="Run the check" keys={KEYS} onClick={start} />;
    return (
      <Button icon={Play} onClick={start}>
        Run again
      </Button>
    );
  }
  return (
    <section aria-label="Check" className={styles.strip} data-tone={tone}>
      {isRunning(run) ? <Spinner label="Running" /> : <Icon size={14} color={`var(--${tone})`} />}
      <button className={styles.words} onClick={show} title={showText(shown ?? "")}>
        <b role="status">{run ? headline(run) : title}</b>
        <span>{run && remark(run)}</span>
        <code>{showText(shown ?? "")}</code>
      </button>
      {failed && run.current && liveAgents(session).length > 0 && (
        <Button icon={Send} onClick={send}>
          Send to agent
        </Button>
      )}
      {run && <IconButton icon={ScrollText} label="Show the output" onClick={show} />}
      {isNow && checks && action()}
    </section>
  );
}
