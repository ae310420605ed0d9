import { ChevronRight, FileDiff } from "lucide-react";
import { useState, type ReactElement } from "react";
import type { RecordedRound, RoundCall, TimelineRange } from "../../../host";
import { Button, count, formatNumber, Pill } from "../../../shared";
import { showLines, showText } from "../../../shared/text";
import styles from "./Rounds.module.css";

export function duration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

interface Props {
  number: number;
  recorded: RecordedRound;
  /** The time of the run's slowest round. */
  longest: number;
  onShowChanges: (scope: TimelineRange) => void;
}

export function RoundRow({ number, recorded: { round, scope, changed }, longest, onShowChanges }: Props): ReactElement {
  const [open, setOpen] = useState(false);
  const { text, calls, problem, model_ms, tools_ms, input_tokens, output_tokens } = round;
  const failure = problem ? "malformed" : calls.find((call) => call.failure)?.failure;
  const gist = showText((calls[0] ? headline(calls[0]) : text).slice(0, 200).replace(/\s+/g, " "));
  return (
    <li>
      <button aria-expanded={open} className={styles.head} onClick={() => setOpen(!open)}>
        <ChevronRight size={13} />
        <b>Round {number}</b>
        {calls.length > 0 ? <code className={styles.gist}>{gist}</code> : <span className={styles.gist}>{gist}</span>}
        {calls.length > 1 && <span className={styles.dim}>and {calls.length - 1} more</span>}
        {failure && <Pill tone="del">{failure}</Pill>}
        {changed > 0 && <Pill tone="info">{count(changed, "file")}</Pill>}
        <span className={styles.bar} aria-hidden>
          <i style={{ width: `${(100 * (model_ms + tools_ms)) / longest}%` }} />
        </span>
        <span className={styles.time}>{duration(model_ms + tools_ms)}</span>
      </button>
      {open && (
        <div className={styles.details}>
          {text.trim() && <p className={styles.text}>{showLines(text.trim())}</p>}
          {problem && <p className={styles.dim}>{problem}</p>}
          {calls.map((call, index) => (
            <div key={index} className={styles.call}>
              <div>
                <code>{showLines(headline(call))}</code>
                {call.risk && <Pill tone={call.risk === "safe" ? "dim" : "accent"}>{call.risk}</Pill>}
              </div>
              <pre tabIndex={0}>{showLines(call.result)}</pre>
            </div>
          ))}
          <div className={styles.foot}>
            <span className={styles.dim}>
              Model {duration(model_ms)} · tools {duration(tools_ms)} · {count(input_tokens, "token")} in,{" "}
              {formatNumber(output_tokens)} out
            </span>
            {scope && (
              <Button icon={FileDiff} onClick={() => onShowChanges(scope)}>
                Show its changes
              </Button>
            )}
          </div>
        </div>
      )}
    </li>
  );
}

function headline({ tool, detail }: RoundCall): string {
  return `${tool === "bash" ? "$" : tool} ${detail}`;
}
