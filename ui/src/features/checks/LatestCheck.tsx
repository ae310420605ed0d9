import { FlaskConical } from "lucide-react";
import { useEffect, type ReactElement } from "react";
import { badgeOf, isRunning } from "../../data";
import { call, type Session } from "../../host";
import { Button, Spinner } from "../../shared";
import { showText } from "../../shared/text";
import { runCheck } from "./actions";
import styles from "./Checks.module.css";
import { headline, remark } from "./describe";
import { canRun, commandOf, useCheckRun, useChecks } from "./store";

/** The result for the files as they are, for a sheet that is about to commit or merge. It blocks nothing. */
export function LatestCheck({ session }: { session: Session }): ReactElement | null {
  const checks = useChecks(session.id);
  const run = useCheckRun(session.id);
  // The watcher misses some writes. What this look finds comes back as an event.
  useEffect(() => void call("get_checks", { session: session.id, scan: true }).catch(() => {}), [session.id]);
  const runnable = canRun(checks) && session.status !== "completed";
  if (!run && !runnable) return null;
  const { icon: Icon, tone } = run ? badgeOf(run) : { icon: FlaskConical, tone: "dim" };
  const hasPending = run?.current && run.outcome.type === "passed" && session.to_review > 0;
  return (
    <section aria-label="Latest check" className={`${styles.strip} ${styles.boxed}`} data-tone={tone}>
      {isRunning(run) ? <Spinner label="Running" /> : <Icon size={14} color={`var(--${tone})`} />}
      <p className={styles.words}>
        <b role="status">{run ? headline(run) : "The check has not run"}</b>
        <span>{hasPending ? "with changes that you have not accepted" : run && remark(run)}</span>
        <code>{showText(run?.command ?? commandOf(checks) ?? "")}</code>
      </p>
      {runnable && <Button onClick={() => isRunning(run) || runCheck(session)}>{run ? "Run again" : "Run"}</Button>}
    </section>
  );
}
