import clsx from "clsx";
import { CircleCheck, Clock, Keyboard } from "lucide-react";
import { useEffect, useLayoutEffect, type MouseEvent, type ReactElement } from "react";
import { useStore } from "zustand";
import { call, type Session } from "../engine";
import { Button, count, EmptyState, ErrorState, Notice, toastError, useCommands } from "../shared";
import { actionsOf, handleKey } from "./actions";
import { Bar, ExpandButton, type Expansion } from "./Bar";
import { FileView } from "./file/FileView";
import { focusReview, PANE_ID } from "./focus";
import { ChangeList } from "./list/ChangeList";
import { FileTree } from "./list/FileTree";
import { Loading } from "./Loading";
import { NothingOpen } from "./NothingOpen";
import { Questions } from "./Questions";
import styles from "./ReviewPane.module.css";
import { ReviewContext, reviewOf, useReview, useSessionReview } from "./state/context";

interface Props extends Expansion {
  session: Session;
  /** Kept out of sight: it follows nothing and offers no commands. */
  behind?: boolean;
}

export function ReviewPane(props: Props): ReactElement {
  const { session, behind } = props;
  const review = reviewOf(session.id);
  const { model, decisions } = review;
  const completed = session.status === "completed";
  const settling = useStore(model.store, (state) => state.settling);
  useEffect(() => (completed ? decisions.cancelHeld() : undefined), [completed, decisions]);
  useEffect(() => (completed || behind ? undefined : model.watch()), [completed, behind, model]);
  useLayoutEffect(() => void (decisions.agentIsWorking = session.activity === "working"));

  return (
    <section
      id={behind ? undefined : PANE_ID}
      aria-label="Review"
      aria-busy={settling}
      tabIndex={0}
      className={styles.pane}
      onKeyDown={(event) => !completed && !behind && handleKey(event, actionsOf(review, model.state))}
      onMouseDown={keepFocusOnPane}
    >
      <ReviewContext key={session.id} value={review}>
        {completed ? <Completed {...props} /> : <Open {...props} />}
      </ReviewContext>
    </section>
  );
}

/** A clicked button often leaves the screen with its change, and would take the keyboard with it. */
function keepFocusOnPane(event: MouseEvent<HTMLElement>): void {
  const button = event.target instanceof Element && event.target.closest("button");
  if (!button || !event.currentTarget.contains(button) || button.closest("[data-natural], [aria-haspopup], label"))
    return;
  event.preventDefault();
  focusReview();
}

function Open({ session, behind, expanded, onToggleExpanded }: Props): ReactElement {
  const sessionReview = useSessionReview();
  const { model } = sessionReview;
  const state = useReview((all) => all);
  const { review, error, tab, file } = state;
  useCommands(behind ? [] : actionsOf(sessionReview, state));
  const listed = tab === "files" || Boolean(review?.changes.length);
  const refresh = <Button onClick={() => void model.scan().catch(toastError)}>Refresh</Button>;

  return (
    <>
      <Bar expanded={expanded} onToggleExpanded={onToggleExpanded} />
      {session.protection.notice && (
        <Notice tone="warning" actions={refresh}>
          {session.protection.notice}
        </Notice>
      )}
      {review && error && (
        <Notice tone="error" actions={refresh}>{`This list may be out of date. ${error.message} ${error.hint}`}</Notice>
      )}
      {review ? (
        <div className={styles.body}>
          {listed && (
            <div className={clsx(styles.list, tab === "files" && styles.tall)}>
              {tab === "changes" && (
                <p className={styles.promise}>Already in your folder. Accept keeps it; Revert takes it back.</p>
              )}
              {tab === "changes" ? <ChangeList /> : <FileTree />}
            </div>
          )}
          {file ? <FileView file={file} /> : <NothingOpen working={session.activity === "working"} />}
        </div>
      ) : error ? (
        <ErrorState error={error} title="The changes cannot be listed" onRetry={() => void model.reload()} />
      ) : (
        <Loading label="Looking for changes" />
      )}
      <Held />
      {listed && <KeyHints />}
      {!behind && <Questions />}
    </>
  );
}

function Held(): ReactElement | false {
  const { decisions } = useSessionReview();
  const held = useStore(decisions.store, (state) => state.held.length);
  const actions = (
    <>
      <Button onClick={() => decisions.cancelHeld()}>Cancel</Button>
      <Button onClick={() => decisions.releaseHeld()}>Revert now</Button>
    </>
  );
  return (
    held > 0 && (
      <Notice tone="warning" icon={Clock} actions={actions}>
        {`${count(held, "revert waits", "reverts wait")} for the turn to end. Keep this window open.`}
      </Notice>
    )
  );
}

const HINTS = { A: "accept", R: "revert", "J K": "change", "N P": "file", V: "view", U: "undo" };

function KeyHints(): ReactElement {
  return (
    <footer className={styles.hints}>
      <Keyboard size={13} />
      <span className={styles.away}>Click here or press Ctrl Shift R to review with the keyboard</span>
      {Object.entries(HINTS).map(([keys, meaning]) => (
        <span key={keys} className={styles.hint}>
          <kbd>{keys}</kbd> {meaning}
        </span>
      ))}
    </footer>
  );
}

function Completed({ session, ...expansion }: Props): ReactElement {
  const reopen = (): void =>
    void call("update_session", { session: session.id, title: null, description: null, status: "active" }).catch(
      toastError,
    );
  return (
    <>
      <div className={styles.bar}>
        <b className={styles.tabs}>Review</b>
        <ExpandButton {...expansion} />
      </div>
      <EmptyState
        icon={CircleCheck}
        title="This session is completed"
        actions={<Button onClick={reopen}>Reopen it</Button>}
      >
        Reopen it to review its changes or look through its files.
      </EmptyState>
    </>
  );
}
