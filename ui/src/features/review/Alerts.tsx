import { TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import { useStore } from "zustand";
import type { GitLoss } from "../../host";
import { Button, TextWithCode } from "../../shared";
import { showText } from "../../shared/text";
import styles from "./Alerts.module.css";
import { useSessionReview } from "./state/context";
import { describeEvent } from "./wording";

/** The turns that made work in git unreachable. Newest first, as they are best reverted. */
export function GitLosses({ losses }: { losses: GitLoss[] }): ReactElement | false {
  const { decisions } = useSessionReview();
  return (
    losses.length > 0 && (
      <section className={styles.alerts} aria-label="Lost in git">
        {losses.toReversed().map(({ turn, events }) => (
          <div key={turn} role="alert" className={styles.alert} data-loss>
            <TriangleAlert size={15} />
            <div className={styles.words}>
              <b>Turn {turn} made work in git unreachable</b>
              {events.map((event, index) => event.is_loss && <p key={index}>{describeEvent(event)}</p>)}
            </div>
            <div className={styles.actions}>
              <Button
                title="Keeps this turn’s changes, and gives up the lost work"
                onClick={() => decisions.onTurn("accept", turn)}
              >
                Accept turn {turn}
              </Button>
              <Button
                variant="primary"
                title="Brings back its files, branches and staging"
                onClick={() => decisions.onTurn("revert", turn)}
              >
                Revert turn {turn}
              </Button>
            </div>
          </div>
        ))}
      </section>
    )
  );
}

/** What operations left behind, or did in git. Each stays until it is dismissed. */
export function Reports(): ReactElement | false {
  const { decisions } = useSessionReview();
  const reports = useStore(decisions.store, (state) => state.reports);
  return (
    reports.length > 0 && (
      <section className={styles.alerts} aria-label="Notes">
        {reports.map((report, index) => (
          <div key={reports.length - index} role="status" className={styles.alert}>
            <TriangleAlert size={15} />
            <div className={styles.words}>
              <b>{showText(report.summary)}</b>
              {report.notes.map((note, at) => (
                <p key={at}>
                  <TextWithCode text={showText(note)} />
                </p>
              ))}
            </div>
            <Button onClick={() => decisions.dismiss(report)}>Got it</Button>
          </div>
        ))}
      </section>
    )
  );
}
