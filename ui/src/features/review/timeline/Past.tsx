import { ArrowLeft, Check, ChevronLeft, ChevronRight, FileCheck, History, Hourglass } from "lucide-react";
import { useEffect, useMemo, type ReactElement } from "react";
import { useStore } from "zustand";
import type { TimelineEntry } from "../../../host";
import { Button, EmptyState, ErrorState, IconButton, Loading, Pill, timeAgo } from "../../../shared";
import { Reading } from "../file/Reading";
import { Sidebar } from "../list/Sidebar";
import pane from "../ReviewPane.module.css";
import { slots } from "../slots";
import { ReviewContext, useReview, useSessionReview } from "../state/context";
import type { ReviewModel } from "../state/model";
import { describeEntry, eventsOf, filesByTurn } from "./describe";
import { GitEvents } from "./GitEvents";
import styles from "./Timeline.module.css";

interface Props {
  past: ReviewModel;
  completed: boolean;
  isHidden?: boolean;
}

/** A turn, a stretch of outside edits or an operation, or what has changed since it was seen. */
export function Past({ past, completed, isHidden }: Props): ReactElement {
  const live = useSessionReview();
  const review = useMemo(() => ({ ...live, model: past }), [live, past]);
  const entry = useStore(live.timeline.store, () => live.timeline.entry());
  // Of the past, only a turn that is still going can change.
  const going =
    (past.scope?.type === "since_seen" || (entry?.type === "turn" && entry.turn.ended_at === null)) && !isHidden;
  useEffect(() => (going ? past.loader.watch() : void past.loader.reload()), [going, past]);

  return (
    <>
      {past.scope?.type === "since_seen" ? <SinceSeen /> : <Heading entry={entry} completed={completed} />}
      <ReviewContext value={review}>
        <Changes entry={entry} />
      </ReviewContext>
    </>
  );
}

function SinceSeen(): ReactElement {
  const { timeline } = useSessionReview();
  return (
    <header className={styles.heading} aria-label="Since I last looked">
      <div className={styles.line}>
        <Button icon={ArrowLeft} title="Escape" onClick={() => timeline.close()}>
          Back
        </Button>
        <h2>Since I last looked</h2>
        <span className={styles.prompt} data-none>
          What you marked as seen is left out. S marks a file again.
        </span>
      </div>
    </header>
  );
}

function Heading({ entry, completed }: { entry: TimelineEntry | undefined; completed: boolean }): ReactElement {
  const { timeline, model } = useSessionReview();
  const [older, newer] = [timeline.entry(-1), useStore(timeline.store, () => timeline.entry(1))];
  // A round of the built-in agent's is no entry of its own.
  const isListed = useStore(timeline.store, ({ entries }) => Boolean(entries));
  const about = entry && describeEntry(entry);
  return (
    <header className={styles.heading} aria-label="From the timeline">
      <div className={styles.line}>
        <Button icon={ArrowLeft} title="Escape" onClick={() => timeline.close()}>
          Back
        </Button>
        <h2 className={styles.title} title={about?.title}>
          {about?.title ?? (isListed && "Part of a turn")}
        </h2>
        {about?.marks.map(({ label, tone }) => (
          <Pill key={label} tone={tone}>
            {label}
          </Pill>
        ))}
        <time title={about && new Date(about.at).toLocaleString()}>{about && timeAgo(about.at)}</time>
        <span className={styles.steps}>
          <IconButton icon={ChevronLeft} label="Earlier" keys="[" disabled={!older} onClick={() => timeline.step(-1)} />
          <IconButton icon={ChevronRight} label="Later" keys="]" disabled={!newer} onClick={() => timeline.step(1)} />
        </span>
      </div>
      {about?.prompt && <p className={styles.quote}>{about.prompt}</p>}
      {entry?.type === "turn" && (
        <slots.Explanation session={model.session} turn={entry.turn.number} className={styles.explanation} />
      )}
      {entry && <GitEvents events={eventsOf(entry)} />}
      {entry?.type === "turn" && !completed && <TurnActions entry={entry} />}
    </header>
  );
}

function TurnActions({ entry }: { entry: Extract<TimelineEntry, { type: "turn" }> }): ReactElement {
  const { decisions } = useSessionReview();
  const { changed, expired } = entry;
  const { number } = entry.turn;
  const changes = useReview(({ review }) => review?.changes);
  const hasLoss = useReview(({ review }) => review?.git_losses.some(({ turn }) => turn === number));
  const waiting = useMemo(() => filesByTurn(changes ?? []).has(number), [changes, number]) || hasLoss;
  return (
    <div className={styles.actions}>
      <Button icon={History} onClick={() => decisions.restore(number)}>
        Restore to after this turn…
      </Button>
      <Button
        disabled={expired || !(changed || waiting || entry.git.length > 0)}
        title="Takes back this turn, and keeps later turns and your edits"
        onClick={() => decisions.onTurn("revert", number)}
      >
        Revert turn
      </Button>
      <Button
        variant={waiting ? "primary" : "default"}
        disabled={!waiting}
        title={waiting ? "Accepts what no later turn has changed" : "Nothing of this turn is left to review"}
        onClick={() => decisions.onTurn("accept", number)}
      >
        Accept turn
      </Button>
    </div>
  );
}

function Changes({ entry }: { entry: TimelineEntry | undefined }): ReactElement {
  const { model } = useSessionReview();
  const { review, error, file } = useReview((state) => state);
  if (error?.code === "expired" || (entry?.expired && !file)) {
    return (
      <EmptyState icon={Hourglass} title="This has expired">
        Belay no longer holds these versions of your files, so they cannot be shown or restored. Your folder is
        untouched, and what is still to review can be reverted as ever.
      </EmptyState>
    );
  }
  if (error)
    return <ErrorState error={error} title="This cannot be shown" onRetry={() => void model.loader.reload()} />;
  if (!review) return <Loading label="Reading the history" />;
  if (!file) {
    return entry?.type === "operation" && entry.kind === "accept" ? (
      <EmptyState icon={Check} title="No file was written">
        Accepting takes changes off the list, and leaves your folder as it is.
      </EmptyState>
    ) : (
      <EmptyState
        icon={FileCheck}
        title={model.scope?.type === "since_seen" ? "You have seen it all" : "No file changed"}
      />
    );
  }
  return (
    <div className={pane.body}>
      <Sidebar />
      <Reading />
    </div>
  );
}
