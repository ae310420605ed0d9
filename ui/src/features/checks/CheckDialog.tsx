import { Pencil, Play, Send, Square } from "lucide-react";
import { useState, type ReactElement } from "react";
import { isFailure, isOutOfDate, isRunning, useCurrentSession } from "../../data";
import type { CheckRun, Session } from "../../host";
import { Dialog, Loading, timeAgo, WarningCard, type DialogAction } from "../../shared";
import { closeModal, openModal } from "../../shared/modal";
import { showPath, showText } from "../../shared/text";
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
    const actions: DialogAction[] = [
      { label: "Cancel", onClick: toEdit || !wantsEdit ? closeModal : () => setWantsEdit(false) },
      { label: "Save and run", key: "save", variant: "primary", form: COMMAND_FORM, keys: "Enter" },
    ];
    return (
      <Dialog title="The project’s check" width={560} actions={actions}>
        <CommandForm session={session} checks={checks} onSaved={() => openCheck(session)} />
      </Dialog>
    );
  }

  const running = isRunning(run);
  const sends = run !== undefined && isFailure(run);
  const actions: DialogAction[] = [
    canEdit && { label: "Change the command", icon: Pencil, onClick: () => setWantsEdit(true) },
    turn === undefined &&
      session.status !== "completed" &&
      canRun(checks) && {
        label: running ? "Stop" : run ? "Run again" : "Run the check",
        variant: run?.current || running ? "default" : "primary",
        icon: running ? Square : Play,
        onClick: () => (running ? stopCheck : runCheck)(session),
      },
    sends && {
      label: "Send to the agent",
      variant: run.current ? "primary" : "default",
      icon: Send,
      onClick: () => void sendFailure(session, run).then((sent) => sent && closeModal()),
    },
  ];
  return (
    <Dialog title={run ? headline(run) : "The project’s check"} width={run ? 940 : 560} actions={actions}>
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
        <WarningCard>
          {changed.length === 0 ? (
            <>{remark(run)}. The files are different now.</>
          ) : (
            <>
              These changed while it ran: {changed.map(showPath).join(", ")}. If the check itself writes a file, have
              git ignore that.
            </>
          )}
        </WarningCard>
      )}
      <p className={styles.facts}>
        <code>{showText(command)}</code> {facts.filter(Boolean).join(" · ")}
      </p>
    </>
  );
}
