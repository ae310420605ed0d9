import { useEffect, useRef, type ReactElement } from "react";
import { isLive, useCurrentSession } from "../../data";
import { call, type Session } from "../../host";
import {
  Choice,
  count,
  Dialog,
  ErrorWithOutput,
  Form,
  Spinner,
  toast,
  toastError,
  WarningCard,
  type DialogAction,
} from "../../shared";
import { closeModal, openModal } from "../../shared/modal";
import { showText } from "../../shared/text";
import { CommitFields } from "./CommitFields";
import { AskToResolve } from "./finish/AskToResolve";
import { BranchFields, MergeDiff } from "./finish/BranchFields";
import { RemovalFields } from "./finish/RemovalFields";
import { canStop, Steps } from "./finish/Steps";
import { useFinish } from "./finish/useFinish";
import { sheetActions, useSubmitKey } from "./parts";
import styles from "./Sheet.module.css";
import { slots } from "./slots";
import { StillOpen } from "./StillOpen";
import { StillToReview } from "./StillToReview";

const FORM = "finish";

export function openFinish(session: Session): void {
  openModal(<FinishSheet opened={session} />);
}

function FinishSheet({ opened }: { opened: Session }): ReactElement {
  const session = useCurrentSession(opened);
  const finish = useFinish(session);
  const { form, worktree, commits, merges, running, failure, whyNot } = finish;
  const draft = form.value;
  const hasDraft = Boolean(draft && draft.files.length + draft.left.length > 0);
  const live = session.terminals.filter(isLive).length;
  const title = `Finish “${showText(session.title)}”`;
  useSubmitKey(FORM);

  // How it went is told by a toast, also when another window or a command began it.
  const hasRun = useRef(false);
  const hasEnded = !running && session.finish?.type !== "failed";
  useEffect(() => {
    if (hasRun.current && hasEnded) closeModal();
    hasRun.current = Boolean(running);
  }, [running, hasEnded]);

  function submit(): void {
    if (whyNot === null) finish.start();
    else toast(whyNot);
  }

  if (running) {
    const stop = (): void => void call("cancel_finish", { session: session.id }).catch(toastError);
    const actions: DialogAction[] = [
      { label: "Stop", key: "stop", disabled: !canStop(running.step), onClick: stop },
      { label: "Close", key: "close", autoFocus: true, onClick: closeModal },
    ];
    const description = "It goes on if you close this sheet, or the window.";
    return (
      <Dialog title={title} description={description} width={760} actions={actions}>
        <Form id={FORM} className="" onSubmit={submit}>
          <Steps steps={running.steps} step={running.step} />
        </Form>
      </Dialog>
    );
  }
  return (
    <Dialog
      title={title}
      description={`This completes the session${live > 0 ? ` and ends its ${count(live, "running terminal")}` : ""}. Its turns stay readable.`}
      width={760}
      actions={sheetActions(FORM, actionName(commits, merges), whyNot === null)}
    >
      <Form id={FORM} onSubmit={submit}>
        {failure && (
          <ErrorWithOutput
            error={failure.error}
            actions={
              failure.step === "merge" &&
              failure.error.code === "conflict" && (
                <AskToResolve session={session} target={worktree?.target ?? ""} paths={failure.error.paths} />
              )
            }
          />
        )}
        {session.activity === "working" && <WarningCard>The agent is still working.</WarningCard>}
        <slots.LatestCheck session={session} />
        {session.status !== "completed" && <StillOpen session={session.id} />}
        {/* What is pending in a worktree with nothing uncommitted is in its commits, or came from the base. */}
        {session.status !== "completed" && (worktree === null || Boolean(worktree?.uncommitted.length)) && (
          <StillToReview session={session.id} isNext={!draft?.files.length} onAccepted={finish.lookAgain} />
        )}
        {worktree && <BranchFields session={session} worktree={worktree} finish={finish} />}
        {worktree && <RemovalFields worktree={worktree} finish={finish} />}
        {hasDraft && (
          <Choice checked={finish.choices.commit} onChange={(commit) => finish.choose({ commit })}>
            Commit the accepted changes{draft?.branch && ` to ${showText(draft.branch)}`}
          </Choice>
        )}
        {draft && hasDraft && finish.choices.commit && <CommitFields form={form} draft={draft} />}
        {draft && !hasDraft && <p className={styles.note}>No accepted change is waiting to be committed.</p>}
        {worktree && <MergeDiff worktree={worktree} finish={finish} />}
        {finish.isLoading && <Spinner label="Looking at the repository" />}
      </Form>
    </Dialog>
  );
}

function actionName(commits: boolean, merges: boolean): string {
  if (commits) return merges ? "Commit, merge and finish" : "Commit and finish";
  return merges ? "Merge and finish" : "Finish";
}
