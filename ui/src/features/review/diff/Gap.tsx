import { ArrowDownFromLine, ArrowUpFromLine, UnfoldVertical } from "lucide-react";
import type { ReactElement } from "react";
import { count } from "../../../shared";
import type { Span } from "../../../shared/wordMarks";
import styles from "./Diff.module.css";

const STEP = 20;

interface Props {
  span: Span;
  first: boolean;
  last: boolean;
  onUnfold: (span: Span) => void;
}

export function Gap({ span: [start, end], first, last, onUnfold }: Props): ReactElement {
  const long = end - start > 2 * STEP;
  return (
    <div className={styles.gap}>
      <button title="Show them all" onClick={() => onUnfold([start, end])}>
        <UnfoldVertical size={13} />
        {count(end - start, "unchanged line")}
      </button>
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
