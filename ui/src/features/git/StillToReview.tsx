import { useEffect, useRef, type ReactElement } from "react";
import { DEFAULT_OPTIONS, filesInAll, groupChanges, shownTarget, useEngineQuery } from "../../data";
import { call, type SessionId } from "../../host";
import { Button, count, runCommand, toastError, useAction } from "../../shared";
import { closeModal } from "../../shared/modal";
import { FileList } from "./parts";
import styles from "./Sheet.module.css";
import { slots } from "./slots";

interface Props {
  session: SessionId;
  /** Whether nothing is accepted, so that these are the next step and take the focus. */
  isNext: boolean;
  onAccepted: () => void;
}

/** The session's changes that are neither accepted nor reverted, if it has any. */
export function StillToReview({ session, isNext, onAccepted }: Props): ReactElement | null {
  const review = useEngineQuery("get_review", { session, scan: true }, { isFrozen: true });
  const changes = filesInAll(groupChanges(review.value?.changes ?? [])).filter(({ committed }) => committed === null);
  const first = useRef<HTMLButtonElement>(null);
  const { run } = useAction();
  const leads = isNext && changes.length > 0;
  useEffect(() => void (leads && first.current?.focus()), [leads]);
  if (changes.length === 0) return null;

  async function accept(): Promise<void> {
    await call("decide", { session, verdict: "accept", target: shownTarget(changes), options: DEFAULT_OPTIONS })
      .then((outcome) => slots.showNotes(session, outcome))
      .then(onAccepted, toastError);
    void review.refresh();
  }

  function goToReview(): void {
    closeModal();
    runCommand("go.review");
  }

  return (
    <div className={styles.section}>
      <div className={styles.heading}>
        <h3 className={styles.heading}>
          Still to review{" "}
          <span className={styles.note}>{count(changes.length, "file")}, not committed unless accepted</span>
        </h3>
        <Button ref={first} onClick={goToReview}>
          Review
        </Button>
        <Button disabled={review.isFetching} onClick={() => run(accept)}>
          Accept these
        </Button>
      </div>
      <FileList label="Still to review" files={changes} />
    </div>
  );
}
