import clsx from "clsx";
import { Fragment, memo, useMemo, useState, type ReactElement, type ReactNode } from "react";
import type { Block } from "../../../host";
import { count } from "../../../shared";
import { TokenLine, type Token } from "../../../shared/highlight";
import { useColours } from "./colours";
import styles from "./Diff.module.css";
import type { Sides } from "./lines";
import { HIDDEN, nameOfHidden, piecesOf } from "../../../shared/highlight/pieces";
import type { PreparedDiff } from "./PreparedDiff";
import type { LinesRow } from "./rows";
import { useGutter } from "./useGutter";

export type LineStyle = "unified" | "split" | "text";

interface Props {
  row: LinesRow;
  prepared: PreparedDiff;
  lineStyle: LineStyle;
}

export const LineRow = memo(function LineRow({ row, prepared, lineStyle }: Props): ReactElement {
  const { block } = row;
  const half = (side: keyof Sides, numbers: (number | null)[]): ReactElement => {
    const index = row[side];
    if (index === null) return <div className={styles.filler} />;
    // A row of no stop has nothing to choose, and is also drawn outside the review, in a file's history.
    const Kind = row.stop === null || !block || row.edit ? Line : ChoosableLine;
    return <Kind {...{ prepared, side, index, block, numbers, lineStyle }} isMoved={row.isMoved} />;
  };

  if (lineStyle === "split") {
    return (
      <div className={styles.split}>
        {half("old", [row.old])}
        {half("new", [row.new])}
      </div>
    );
  }
  const side = row.new === null ? "old" : "new";
  return half(side, lineStyle === "text" ? [row[side]] : [row.old, row.new]);
});

interface CodeProps {
  prepared: PreparedDiff;
  side: keyof Sides;
  index: number;
  block: Block | null;
}

interface LineProps extends CodeProps {
  numbers: (number | null)[];
  lineStyle: LineStyle;
  isMoved?: boolean;
  gutter?: ReturnType<typeof useGutter>;
}

function ChoosableLine(props: LineProps): ReactElement {
  const { prepared, side, index, block, lineStyle } = props;
  const gutter = useGutter(prepared.diff, lineStyle === "text" ? null : block, side, index, lineStyle === "split");
  return <Line {...props} gutter={gutter} />;
}

function Line({ numbers, gutter, isMoved, ...code }: LineProps): ReactElement {
  const { side, block } = code;
  const { element, chosen, head, onMouseDown, onMouseEnter } = gutter ?? {};
  // The numbers are drawn by CSS, so that copying a selection takes the text alone.
  return (
    <div
      ref={element}
      className={styles.line}
      data-line={block ? (side === "old" ? "removed" : "added") : isMoved ? "moved" : "unchanged"}
      data-chosen={chosen}
      data-head={head || undefined}
      onMouseEnter={onMouseEnter}
    >
      <span className={styles.gutter} title={onMouseDown && "Click or drag to choose lines"} onMouseDown={onMouseDown}>
        {numbers.map((number, column) => (
          <i key={column} className={styles.number} data-number={number === null ? "" : number + 1} />
        ))}
        <i className={styles.sign} />
      </span>
      <Code {...code} />
    </div>
  );
}

export function Code({ prepared, side, index, block }: CodeProps): ReactElement {
  const [unfolded, setUnfolded] = useState(false);
  const tokens = useColours(prepared.colours[side], index);
  const details = block && prepared.detailsOf(block);
  const marks = useMemo(() => details?.marks.of(side, index) ?? [], [details, side, index]);
  const ending = prepared.sides[side].ending(index);
  const text = prepared.sides[side].text(index);
  const indent = /^[ \t]*/.exec(text)?.[0].replaceAll("\t", "    ").length ?? 0;
  const Mark = side === "old" ? "del" : "ins";

  return (
    <code
      className={clsx(styles.code, /^\s+\S{32}/.test(text) && styles.longWord)}
      // Not a CSS variable, with which no two rows could share their styles.
      style={indent > 0 ? { textIndent: `min(${indent + 2}ch, 40%) hanging` } : undefined}
    >
      {piecesOf(text, tokens, marks, unfolded).map((piece, key) => {
        if (piece.type === "folded") {
          return (
            <button key={key} className={clsx(styles.tag, styles.folded)} onClick={() => setUnfolded(true)}>
              ⋯ {count(piece.length, "more character")}
            </button>
          );
        }
        const Wrapper = piece.marked ? Mark : Fragment;
        return <Wrapper key={key}>{spellOut(piece.tokens)}</Wrapper>;
      })}
      {details && ending === "none" && <span className={styles.tag} data-tag="No newline at end" />}
      {details?.mixedEndings && ending !== "none" && <span className={styles.tag} data-tag={ending} />}
    </code>
  );
}

function spellOut(tokens: Token[]): ReactNode {
  if (!tokens.some(({ text }) => HIDDEN.test(text))) return <TokenLine tokens={tokens} />;
  return tokens.map(({ text, kind }, outer) =>
    text
      .split(HIDDEN)
      .map((part, inner) =>
        inner % 2 === 0 ? (
          <TokenLine key={`${outer}:${inner}`} tokens={[{ text: part, kind }]} />
        ) : (
          <span key={`${outer}:${inner}`} className={styles.tag} data-tag={nameOfHidden(part)} />
        ),
      ),
  );
}
