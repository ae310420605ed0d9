import type { ReactElement } from "react";
import { selectSession, useEngineQuery } from "../../../data";
import type { BlamedTurn, BlameRun, OsText, SessionId } from "../../../host";
import { Dialog, ErrorNotice, Notice, Spinner, timeAgo } from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import { showLines, showPath, showText } from "../../../shared/text";
import { focusReview } from "../focus";
import { showPast } from "../show";
import styles from "./Navigate.module.css";

export interface BlamedLine {
  session: SessionId;
  path: OsText;
  /** From 1. */
  line: number | null;
  text?: string;
  /** The version of the file that the line is counted in. */
  version?: string;
}

export function showBlame(asked: BlamedLine): void {
  openModal(<Blame {...asked} />);
}

function Blame({ session, path, line, text, version }: BlamedLine): ReactElement {
  const { value: blame, error } = useEngineQuery("get_blame", { session, path });
  const isOutdated = blame !== undefined && version !== undefined && version !== blame.version;
  const run = isOutdated ? undefined : blame?.runs.find(({ start, lines }) => line !== null && line < start + lines);
  const turn = run?.turn;
  const nameOf = (turn: BlamedTurn): string =>
    turn.session === session
      ? `Turn ${turn.number}`
      : `Turn ${turn.number} of ${turn.session_title === null ? "a deleted session" : `“${showText(turn.session_title)}”`}`;
  const open = (turn: BlamedTurn): void => {
    closeModal();
    selectSession(turn.session);
    showPast(turn.session, { type: "turn", number: turn.number }, path);
    setTimeout(focusReview);
  };
  const turns = byTurn(blame?.runs ?? []);

  return (
    <Dialog
      title={`Who wrote ${showPath(path)}${line === null || isOutdated ? "" : `:${line}`}`}
      width={600}
      actions={[
        typeof turn?.session_title === "string" && {
          label: `Open turn ${turn.number}`,
          variant: "primary",
          autoFocus: true,
          onClick: () => open(turn),
        },
      ]}
    >
      <div className={styles.blame}>
        {error ? <ErrorNotice error={error} /> : !blame && <Spinner label="Reading the history" />}
        {isOutdated && <Notice boxed>The file has changed since this version. Its lines today are from:</Notice>}
        {run && text && <pre>{showText(text.trim())}</pre>}
        {turn ? (
          <>
            <p>
              <b>{nameOf(turn)}</b> {turn.started_at !== null && <time>{timeAgo(turn.started_at)}</time>}
              {turn.is_shared && " Someone else may have written it during that turn."}
            </p>
            <blockquote tabIndex={0}>{showLines(turn.prompt ?? "No prompt")}</blockquote>
          </>
        ) : run ? (
          <p>{run.is_edit ? "You wrote this line." : "No turn that Belay knows of wrote this line."}</p>
        ) : (
          blame && turns.length === 0 && <p>No turn that Belay knows of wrote any of this file.</p>
        )}
        {turns.length > (turn ? 1 : 0) && (
          <>
            <h3>Turns in this file</h3>
            <ul className={styles.items}>
              {turns.map(({ turn, ranges }) => (
                <li key={`${turn.session} ${turn.number}`}>
                  <button disabled={turn.session_title === null} onClick={() => open(turn)}>
                    <b>{nameOf(turn)}</b>
                    <span>{showText((turn.prompt ?? "").replace(/\s+/g, " "))}</span>
                    <small>{ranges.join(", ")}</small>
                  </button>
                </li>
              ))}
            </ul>
          </>
        )}
        {blame?.is_complete === false && <Notice boxed>Some history has expired, so older turns are missing.</Notice>}
      </div>
    </Dialog>
  );
}

/** Each turn with its lines, in the file's order. */
function byTurn(runs: BlameRun[]): { turn: BlamedTurn; ranges: string[] }[] {
  const turns = new Map<string, { turn: BlamedTurn; ranges: string[] }>();
  for (const { turn, start, lines } of runs) {
    if (!turn) continue;
    const key = `${turn.session} ${turn.number}`;
    if (!turns.has(key)) turns.set(key, { turn, ranges: [] });
    turns.get(key)?.ranges.push(lines === 1 ? `${start}` : `${start}–${start + lines - 1}`);
  }
  return [...turns.values()];
}
