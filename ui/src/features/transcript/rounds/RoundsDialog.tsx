import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState, type ReactElement } from "react";
import { navigation, revealColumn, useEngineQuery } from "../../../data";
import type { BuiltinRun, RunStatistics, RunStatus, TimelineRange, SessionId } from "../../../host";
import { Button, count, Dialog, ErrorNotice, formatNumber, Pill, Spinner, type Tone } from "../../../shared";
import { closeModal } from "../../../shared/modal";
import { showText } from "../../../shared/text";
import { duration, RoundRow } from "./RoundRow";
import styles from "./Rounds.module.css";
import { useBuiltinTurns } from "./useBuiltinTurns";

const STATUSES: Record<RunStatus, { tone: Tone; word: string }> = {
  done: { tone: "add", word: "Done" },
  "round-limit": { tone: "accent", word: "Round limit" },
  repeated: { tone: "accent", word: "Repeated itself" },
  "needs-human": { tone: "accent", word: "Handed over" },
  failed: { tone: "del", word: "Failed" },
};

export function RoundsDialog({ session, first }: { session: SessionId; first: number }): ReactElement {
  const [turn, setTurn] = useState(first);
  const turns = useBuiltinTurns(session);
  const wanted = { session, turn };
  const { value: runs, error, refresh } = useEngineQuery("list_builtin_runs", wanted, { keepPrevious: true });
  const [earlier, later] = [turns.findLast((each) => each < turn), turns.find((each) => each > turn)];

  function showChanges(scope: TimelineRange): void {
    closeModal();
    navigation.showPast(session, scope);
    revealColumn("review");
    requestAnimationFrame(navigation.focusReview);
  }

  return (
    <Dialog
      title={`The rounds of turn ${turn}`}
      width={760}
      actions={
        turns.length > 1
          ? [
              <Button icon={ChevronLeft} disabled={!earlier} onClick={() => setTurn(earlier ?? turn)}>
                Earlier turn
              </Button>,
              <Button icon={ChevronRight} disabled={!later} onClick={() => setTurn(later ?? turn)}>
                Later turn
              </Button>,
            ]
          : undefined
      }
    >
      {error && <ErrorNotice error={error} onRetry={refresh} />}
      {!runs && !error && <Spinner />}
      {runs?.map((run, index) => (
        <Run key={`${turn}-${index}`} run={run} onShowChanges={showChanges} />
      ))}
    </Dialog>
  );
}

function Run({ run, onShowChanges }: { run: BuiltinRun; onShowChanges: (scope: TimelineRange) => void }): ReactElement {
  const { tone, word } = run.status ? STATUSES[run.status] : ({ tone: "info", word: "Not ended" } as const);
  const longest = run.figures.round_ms.reduce((most, ms) => Math.max(most, ms), 1);
  return (
    <section className={styles.run}>
      <p className={styles.outcome}>
        <Pill tone={tone}>{word}</Pill>
        <code>{showText(run.model)}</code>
        {run.status !== "done" && <span>{showText(run.summary)}</span>}
      </p>
      {run.rounds.length === 0 ? (
        <p className={styles.dim}>The model has not replied.</p>
      ) : (
        <>
          <Totals figures={run.figures} />
          <ol className={styles.rounds}>
            {run.rounds.map((recorded, index) => (
              <RoundRow
                key={index}
                number={index + 1}
                recorded={recorded}
                longest={longest}
                onShowChanges={onShowChanges}
              />
            ))}
          </ol>
        </>
      )}
    </section>
  );
}

function Totals({ figures }: { figures: RunStatistics }): ReactElement {
  const tally = (counts: RunStatistics["tools"]): string =>
    Object.entries(counts)
      .map(([name, times]) => `${showText(name)} ×${times}`)
      .join(", ") || "None";
  const about = figures.estimated ? "About " : "";
  const [input, output] = [figures.input_tokens, figures.output_tokens].map(formatNumber);
  const rows = {
    Time: duration(figures.round_ms.reduce((sum, ms) => sum + ms, 0)),
    Tokens: `${about}${input} in, ${output} out`,
    Context: about + count(figures.context_tokens, "token"),
    Tools: tally(figures.tools),
    Failures: tally(figures.failures),
  };
  return (
    <dl className={styles.totals}>
      {Object.entries(rows).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
