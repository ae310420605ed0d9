import { Pencil, Play, Send, Square } from "lucide-react";
import { useState, type ReactElement } from "react";
import { isFailure, isOutOfDate, isRunning } from "../../data/checkResults";
import { useCurrentSession } from "../../data/sessions";
import type { CheckRun, Session } from "../../host";
import { Button, Dialog, Loading, Notice, showPath, showText, timeAgo } from "../../shared";
import { closeModal, openModal } from "../../shared/modal";
import { runCheck, sendFailure, stopCheck } from "./actions";
import styles from "./Checks.module.css";
import { COMMAND_FORM, CommandForm } from "./CommandForm";
import { duration, headline, remark } from "./describe";
import { Output } from "./Output";
import { ProjectCommands } from "./ProjectCommands";
import { canRun, commandOf, refreshChecks, useCheckRun, useChecks } from "./store";

/** With no turn, it shows the run for the files as they are. */
export function openCheck(session: Session, turn?: number): void {
  void refreshChecks(session.id);
  openModal(<CheckDialog opened={session} turn={turn} />);
}

export function editCheck(session: Session): void {
  void refreshChecks(session.id);
  openModal(<CheckDialog opened={session} toEdit />);
}

function CheckDialog({ opened, turn, toEdit }: { opened: Session; turn?: number; toEdit?: boolean }): ReactElement {
  const session = useCurrentSession(opened);
  const checks = useChecks(session.id);
  const run = useCheckRun(session.id, turn);
  const [wantsEdit, setWantsEdit] = useState(toEdit ?? false);
  const command = commandOf(checks);
  const canEdit = turn === undefined && session.status !== "completed" && checks?.project.problem === null;

  if (canEdit && (wantsEdit || (command === null && !run))) {
    const actions = (
      <>
        <Button size="large" onClick={toEdit || !wantsEdit ? closeModal : () => setWantsEdit(false)}>
          Cancel
        </Button>
        <Button key="save" size="large" variant="primary" type="submit" form={COMMAND_FORM} keys="Enter">
          Save and run
        </Button>
      </>
    );
    return (
      <Dialog title="The project’s check" width={560} actions={actions} onClose={closeModal}>
        <CommandForm session={session} checks={checks} onSaved={() => openCheck(session)} />
      </Dialog>
    );
  }

  const running = isRunning(run);
  const sends = run !== undefined && isFailure(run);
  const actions = (
    <>
      {canEdit && (
        <Button size="large" icon={Pencil} onClick={() => setWantsEdit(true)}>
          Change the command
        </Button>
      )}
      {turn === undefined && session.status !== "completed" && canRun(checks) && (
        <Button
          size="large"
          variant={run?.current || running ? "default" : "primary"}
          icon={running ? Square : Play}
          onClick={() => (running ? stopCheck : runCheck)(session)}
        >
          {running ? "Stop" : run ? "Run again" : "Run the check"}
        </Button>
      )}
      {sends && (
        <Button
          size="large"
          variant={run.current ? "primary" : "default"}
          icon={Send}
          onClick={() => void sendFailure(session, run).then((sent) => sent && closeModal())}
        >
          Send to the agent
        </Button>
      )}
    </>
  );
  return (
    <Dialog
      title={run ? headline(run) : "The project’s check"}
      width={run ? 940 : 560}
      actions={actions}
      onClose={closeModal}
    >
      <div className={styles.stack}>
        {checks ? (
          <ProjectCommands
            folder={session.workspace}
            project={checks.project}
            onChange={() => void refreshChecks(session.id)}
          />
        ) : (
          <Loading label="Reading the project’s settings" />
        )}
        {run && <Facts run={run} />}
        {run && <Output key={run.id} session={session.id} run={run.id} />}
        {!run && canRun(checks) && (
          <p>
            <code>{showText(command ?? "")}</code> has not run in this session yet.
          </p>
        )}
      </div>
    </Dialog>
  );
}

function Facts({ run }: { run: CheckRun }): ReactElement {
  const { outcome, command, changed, started_at } = run;
  const facts = [outcome.type === "failed" && `exit status ${outcome.status}`, duration(run), timeAgo(started_at)];
  return (
    <>
      {isOutOfDate(run) && (
        <Notice tone="warning" boxed>
          {changed.length === 0 ? (
            <>{remark(run)}. The files are different now.</>
          ) : (
            <>
              These changed while it ran: {changed.map(showPath).join(", ")}. If the check itself writes a file, have
              git ignore that.
            </>
          )}
        </Notice>
      )}
      <p className={styles.facts}>
        <code>{showText(command)}</code> {facts.filter(Boolean).join(" · ")}
      </p>
    </>
  );
}
