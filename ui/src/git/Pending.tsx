import { useCallback, useEffect, useRef, type ReactElement } from "react";
import { call, type SessionId } from "../engine";
import { reviewOf } from "../review/state/context";
import { counted, group } from "../review/state/order";
import { Button, count, toastError } from "../shared";
import { runCommand } from "../shared/commands";
import { closeModal } from "../shared/modal";
import { useAnswer } from "../shared/useAnswer";
import { Files } from "./parts";
import styles from "./Sheet.module.css";

interface Props {
  session: SessionId;
  /** Whether nothing is accepted, so that these are the next step and take the focus. */
  isNext: boolean;
  onAccepted: () => void;
}

/** The session's changes that are neither accepted nor reverted, if it has any. */
export function Pending({ session, isNext, onAccepted }: Props): ReactElement | null {
  const review = useAnswer(useCallback(() => call("get_review", { session, scan: true }), [session]));
  const changes = counted(group(review.value?.changes ?? [])).filter(({ committed }) => committed === null);
  const first = useRef<HTMLButtonElement>(null);
  const accepting = useRef(false);
  const leads = isNext && changes.length > 0;
  useEffect(() => void (leads && first.current?.focus()), [leads]);
  if (changes.length === 0) return null;

  function accept(): void {
    if (accepting.current) return;
    accepting.current = true;
    const files = changes.map(({ path, hunks }) => ({ path, ids: hunks.map(({ id }) => id) }));
    const options = { dry_run: false, expect: null, others: false, skip_conflicts: false };
    call("decide", { session, verdict: "accept", target: { type: "shown", files }, options })
      .then((outcome) => reviewOf(session).decisions.keepNotes(outcome))
      .then(onAccepted, toastError)
      .finally(() => {
        accepting.current = false;
        review.askAgain();
      });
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
        <Button disabled={review.waiting} onClick={accept}>
          Accept these
        </Button>
      </div>
      <Files label="Still to review" files={changes} />
    </div>
  );
}
