import { FileDiff } from "lucide-react";
import type { ReactElement } from "react";
import { navigation, revealColumn } from "../../data";
import type { OsText, RecordedTurn, SessionId } from "../../host";
import { Button, count, formatNumber, Pill } from "../../shared";
import { baseName, showPath } from "../../shared/text";
import { TurnRounds } from "./rounds/RoundsButtons";
import { slots } from "./slots";
import styles from "./Transcript.module.css";

const CLOCK = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export function showChanges(session: SessionId, number: number, path: OsText | null): void {
  navigation.showPast(session, { type: "turn", number }, path);
  // Outside the render that may have asked for this, since it draws at once.
  queueMicrotask(() => revealColumn("review"));
}

export function TurnHeading({ session, turn }: { session: SessionId; turn: RecordedTurn }): ReactElement {
  return (
    <div className={styles.heading}>
      <h3>Turn {turn.number}</h3>
      {turn.ended_at === null && <Pill tone="info">In progress</Pill>}
      {turn.reverted && <Pill>Reverted</Pill>}
      <slots.CheckPill session={session} turn={turn.number} />
      <TurnRounds session={session} turn={turn.number} />
      <hr />
      <time>{CLOCK.format(turn.started_at)}</time>
    </div>
  );
}

export function TurnChanges({ session, turn }: { session: SessionId; turn: RecordedTurn }): ReactElement {
  const { number, changed, paths, ended_at } = turn;
  if (changed === 0 && ended_at !== null) return <p className={styles.changes}>No files changed</p>;
  const open = (path: OsText | null) => () => {
    showChanges(session, number, path);
    queueMicrotask(navigation.focusReview);
  };
  return (
    <div className={styles.changes}>
      <Button icon={FileDiff} onClick={open(null)}>
        {ended_at === null ? "Changes so far" : `${count(changed, "file")} changed`}
      </Button>
      {paths.map((path) => (
        <button key={path} className={styles.path} title={showPath(path)} onClick={open(path)}>
          {showPath(baseName(path))}
        </button>
      ))}
      {changed > paths.length && <span>and {formatNumber(changed - paths.length)} more</span>}
    </div>
  );
}
