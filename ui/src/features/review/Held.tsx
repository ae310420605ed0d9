import { Clock, TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { OsText } from "../../host";
import { Button, count, Notice } from "../../shared";
import { showPath, showText } from "../../shared/text";
import styles from "./Alerts.module.css";
import { useReview, useSessionReview } from "./state/context";

const NAMED = 3;

/** The reverts that wait for a turn to end. */
export function HeldReverts(): ReactElement | false {
  const { decisions } = useSessionReview();
  const waiting = useReview(({ review }) => review?.held)?.filter(({ problem }) => problem === null) ?? [];
  const paths = [...new Set(waiting.flatMap(({ paths }) => paths))];
  const actions = (
    <>
      <Button onClick={() => void decisions.dropHeld(waiting)}>Cancel</Button>
      <Button onClick={() => void decisions.releaseHeld(waiting)}>Revert now</Button>
    </>
  );
  return (
    waiting.length > 0 && (
      <Notice tone="warning" icon={Clock} actions={actions}>
        <span>
          {count(waiting.length, "revert waits", "reverts wait")} for the turn to end
          {paths.length > 0 && `: ${name(paths)}`}
        </span>
      </Notice>
    )
  );
}

/** The reverts that waited and then went wrong. The engine keeps each until it is dismissed. */
export function HeldProblems(): ReactElement | false {
  const { decisions } = useSessionReview();
  const failed = useReview(({ review }) => review?.held)?.filter(({ problem }) => problem !== null) ?? [];
  return (
    failed.length > 0 && (
      <section className={styles.alerts} aria-label="Reverts that waited">
        {failed.toReversed().map((held) => (
          <div key={held.id} role="alert" className={styles.alert}>
            <TriangleAlert size={15} />
            <div className={styles.words}>
              <b>The revert that waited for turn {held.turn} did not go as planned</b>
              <p>{showText(`${held.problem?.message} ${held.problem?.hint}`)}</p>
              {held.paths.some((path) => !held.problem?.message.includes(path)) && (
                <p>It was for {name(held.paths, 100)}.</p>
              )}
            </div>
            <Button onClick={() => void decisions.dropHeld([held])}>Got it</Button>
          </div>
        ))}
      </section>
    )
  );
}

function name(paths: OsText[], most = NAMED): string {
  const first = paths.slice(0, most).map(showPath).join(", ");
  return paths.length > most ? `${first} and ${count(paths.length - most, "more file")}` : first;
}
