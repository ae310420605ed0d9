import { useEffect, useMemo, useRef, type ReactElement } from "react";
import type { TreeRow } from "../../../host";
import { formatNumber } from "../../../shared";
import { showText } from "../../../shared/text";
import { wordMarks, type Span } from "../../../shared/wordMarks";
import { CopyButton } from "../../parts/copy";
import parts from "../../parts/parts.module.css";
import { clip, showWithTabs } from "../../parts/SearchedText";
import styles from "./TreeChanges.module.css";

/** Two values of this length still fit in a row. */
const SHORT = 20;

/** Where the current change is and, if its row cannot hold it, its text in full. */
export function Detail({ row, total }: { row: TreeRow | undefined; total: number }): ReactElement {
  const [old, now] = [row?.old, row?.new].map((value) => (value?.size === 0 ? value.text : undefined));
  const isLong = [old, now].some((text) => text && (text.length > SHORT || text.includes("\n")));
  const marks = useMemo(() => (isLong && old && now ? wordMarks(old, now) : null), [isLong, old, now]);
  return (
    <>
      {isLong && (
        <div className={styles.detail}>
          {old !== undefined && <Text label="Before" text={old} spans={marks?.old} />}
          {now !== undefined && <Text label="After" text={now} spans={marks?.new} />}
        </div>
      )}
      <div className={parts.footer}>
        {row?.change && (
          <>
            <span>
              {formatNumber(row.change.number)} of {formatNumber(total)}
            </span>
            <output aria-label="Path" className={styles.path}>
              {showText(clip(row.pointer))}
            </output>
            {row.pointer && <CopyButton text={row.pointer} label="Copy path" />}
          </>
        )}
      </div>
    </>
  );
}

function Text({ label, text, spans = [] }: { label: string; text: string; spans?: Span[] }): ReactElement {
  const scroller = useRef<HTMLPreElement>(null);
  useEffect(() => {
    const first = scroller.current?.querySelector<HTMLElement>("b");
    scroller.current?.scrollTo({ top: (first?.offsetTop ?? 0) - 60 });
  }, [text]);
  const cuts = [0, ...spans.flat(), text.length];
  return (
    <section aria-label={label} data-side={label}>
      <h3>{label}</h3>
      <pre ref={scroller} tabIndex={0}>
        {cuts.slice(1).map((end, at) => {
          const piece = text.slice(cuts[at], end).replace(/[^\n]+/g, showWithTabs);
          return at % 2 === 1 ? <b key={at}>{piece}</b> : piece;
        })}
      </pre>
    </section>
  );
}
