import { CircleCheck } from "lucide-react";
import { memo, useContext, useEffect, useLayoutEffect, type MouseEvent, type ReactElement } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/shallow";
import { activateSession } from "../../data";
import type { Session } from "../../host";
import { Button, EmptyState, ErrorState, Loading, Notice, toastError, useCommands } from "../../shared";
import { actionsOf, handleKey } from "./actions";
import { GitLosses, Reports } from "./Alerts";
import { Editors } from "./Editors";
import { EmptyReview } from "./EmptyReview";
import { Reading } from "./file/Reading";
import { recoverFocus, focusReview, PANE_ID } from "./focus";
import { Footer } from "./Footer";
import { HeldProblems, HeldReverts } from "./Held";
import { Sidebar } from "./list/Sidebar";
import { IsBesideContext } from "./list/sidebarState";
import { Reviewers } from "./opinion/SecondOpinion";
import { Questions } from "./questions/Questions";
import styles from "./ReviewPane.module.css";
import { slots } from "./slots";
import { ReviewContext, reviewOf, useReview, useSessionReview } from "./state/context";
import { keyOfScope } from "./state/timeline";
import { Past } from "./timeline/Past";
import { TimelineMenu } from "./timeline/TimelineMenu";
import { Toolbar, type Expansion } from "./Toolbar";
import { FileHistory } from "./versions/FileHistory";

interface Props extends Expansion {
  session: Session;
  /** Kept out of sight: it follows nothing and offers no commands. */
  isHidden?: boolean;
}

export function ReviewPane(props: Props): ReactElement {
  const { session, isHidden } = props;
  const review = reviewOf(session.id);
  const { model, decisions } = review;
  const completed = session.status === "completed";
  const cursorJustMoved = useStore(model.store, (state) => state.cursorJustMoved);
  useEffect(() => (completed || isHidden ? undefined : model.loader.watch()), [completed, isHidden, model]);
  useEffect(() => void (model.isUnseen &&= Boolean(isHidden)), [isHidden, model]);
  useLayoutEffect(() => void (decisions.agentIsWorking = session.activity === "working"));

  return (
    <section
      ref={recoverFocus}
      id={isHidden ? undefined : PANE_ID}
      aria-label="Review"
      aria-busy={cursorJustMoved}
      tabIndex={0}
      className={styles.pane}
      data-beside-code={useContext(IsBesideContext) || undefined}
      onKeyDown={(event) => !isHidden && handleKey(event, review, completed)}
      onMouseDown={keepFocusOnPane}
      onScrollCapture={review.onScroll}
    >
      <ReviewContext key={session.id} value={review}>
        <Contents {...props} completed={completed} />
      </ReviewContext>
    </section>
  );
}

/** A clicked button often leaves the screen with its change, and would take the keyboard with it. */
function keepFocusOnPane(event: MouseEvent<HTMLElement>): void {
  const button = event.target instanceof Element && event.target.closest("button");
  if (
    !button ||
    !event.currentTarget.contains(button) ||
    button.closest("[data-natural], [data-typing], [aria-haspopup], label")
  )
    return;
  event.preventDefault();
  focusReview();
}

function Contents({ session, isHidden, completed, ...expansion }: Props & { completed: boolean }): ReactElement {
  const { timeline } = useSessionReview();
  const past = useStore(timeline.store, (state) => state.past);
  const versionsOf = useStore(timeline.store, (state) => state.versionsOf);
  const menuOpen = useStore(timeline.store, (state) => state.menuOpen);
  return (
    <>
      <Toolbar title={session.title} completed={completed} {...expansion} />
      <Reports />
      {!completed && <HeldProblems />}
      {past?.scope ? (
        <Past key={keyOfScope(past.scope)} past={past} completed={completed} isHidden={isHidden} />
      ) : completed ? (
        <Completed session={session} />
      ) : (
        <Pending session={session} />
      )}
      <Reviewers session={session} />
      {!completed && <HeldReverts />}
      {(!past || past.scope?.type === "turn") && (
        <slots.CheckStrip session={session} turn={past?.scope?.type === "turn" ? past.scope.number : undefined} />
      )}
      {(!completed || past) && <Footer />}
      <Editors />
      {!isHidden && (
        <>
          <Commands completed={completed} />
          {menuOpen && <TimelineMenu completed={completed} />}
          {versionsOf !== null && (
            <FileHistory session={session} path={versionsOf} onClose={() => timeline.showVersions(null)} />
          )}
          <Questions />
        </>
      )}
    </>
  );
}

function Commands({ completed }: { completed: boolean }): null {
  const review = useSessionReview();
  const { past } = useStore(review.timeline.store);
  useStore(review.model.store);
  useStore(review.decisions.store);
  useStore((past ?? review.model).store);
  useCommands("Review", actionsOf(review, completed));
  return null;
}

/** Not drawn again when the pane comes to the front or leaves it. */
const Pending = memo(function Pending({ session }: { session: Session }): ReactElement {
  const { model } = useSessionReview();
  const { review, error } = useReview(useShallow(({ review, error }) => ({ review, error })));
  const hasFile = useReview(({ file }) => file !== null);
  const refresh = <Button onClick={() => void model.loader.scan().catch(toastError)}>Refresh</Button>;

  return (
    <>
      {session.protection.is_missing ? (
        <slots.MissingFolder session={session} />
      ) : (
        session.protection.notice && (
          <Notice tone="warning" actions={refresh}>
            {session.protection.notice}
          </Notice>
        )
      )}
      {review && <GitLosses losses={review.git_losses} />}
      {review && <slots.ProtectionCard session={session} hasTurns={review.turns.length > 0} />}
      {review && error && (
        <Notice tone="error" actions={refresh}>{`This list may be out of date. ${error.message} ${error.hint}`}</Notice>
      )}
      {review ? (
        <div className={styles.body}>
          <Sidebar />
          {hasFile ? <Reading /> : <EmptyReview session={session} />}
        </div>
      ) : error ? (
        <ErrorState error={error} title="The changes cannot be listed" onRetry={() => void model.loader.reload()} />
      ) : (
        <Loading label="Looking for changes" />
      )}
    </>
  );
});

function Completed({ session }: { session: Session }): ReactElement {
  const { timeline } = useSessionReview();
  const actions = (
    <>
      <Button onClick={() => timeline.showMenu(true)}>Read its turns</Button>
      {!session.has_lost_worktree && <Button onClick={() => activateSession(session)}>Reopen it</Button>}
    </>
  );
  return (
    <EmptyState icon={CircleCheck} title="This session is completed" actions={actions}>
      {session.has_lost_worktree
        ? "Its worktree has been removed. Its turns stay readable."
        : "Its turns stay readable. Reopen it to decide on its changes or look through its files."}
    </EmptyState>
  );
}
