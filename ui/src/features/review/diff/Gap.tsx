import { ArrowDownFromLine, ArrowUpFromLine, ChevronRight } from "lucide-react";
import type { ReactElement } from "react";
import { count } from "../../../shared";
import { showText } from "../../../shared/text";
import type { Span } from "../../../shared/wordMarks";
import styles from "./Diff.module.css";

const STEP = 20;

interface Props {
  span: Span;
  first: boolean;
  last: boolean;
  /** The definition that the lines after it are in. */
  symbol?: string | null;
  onUnfold: (span: Span) => void;
}

export function Gap({ span: [start, end], first, last, symbol, onUnfold }: Props): ReactElement {
  const long = end - start > 2 * STEP;
  return (
    <div className={styles.gap}>
      <button title="Show them all" onClick={() => onUnfold([start, end])}>
        <ChevronRight size={13} />
        {count(end - start, "unchanged line")}
      </button>
      {symbol && <code>{showText(symbol)}</code>}
      {long && !first && (
        <button data-repeats aria-label={`Show the first ${STEP}`} onClick={() => onUnfold([start, start + STEP])}>
          <ArrowDownFromLine size={13} />
          First {STEP}
        </button>
      )}
      {long && !last && (
        <button data-repeats aria-label={`Show the last ${STEP}`} onClick={() => onUnfold([end - STEP, end])}>
          <ArrowUpFromLine size={13} />
          Last {STEP}
        </button>
      )}
    </div>
  );
}
