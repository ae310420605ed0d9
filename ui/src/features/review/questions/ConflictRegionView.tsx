import { memo, useMemo, useState, type ReactElement } from "react";
import type { ConflictRegion, OsText, Side } from "../../../host";
import { count, formatNumber } from "../../../shared";
import { describeSide, nounOf } from "../diff/describe";
import diffStyles from "../diff/Diff.module.css";
import { Code } from "../diff/LineRow";
import { PreparedDiff } from "../diff/PreparedDiff";
import { diffRows } from "../diff/rows";
import { diffOf } from "./region";
import styles from "./Questions.module.css";

/** How many lines of a side are drawn at a time. */
const PAGE = 200;

interface Props {
  path: OsText;
  region: ConflictRegion;
  headings: readonly [string, string];
  take: boolean | undefined;
  onChoose: (take: boolean) => void;
}

export function ConflictRegionView({ path, region, headings, take, onChoose }: Props): ReactElement {
  const prepared = useMemo(() => PreparedDiff.of(diffOf(path, region)), [path, region]);
  // A later line that both sides have is not at stake.
  const lost = useMemo(() => {
    const differs = (line: number): boolean =>
      prepared.diff.blocks.some(({ old_index, old_lines }) => line >= old_index && line < old_index + old_lines);
    return new Set(region.later.filter(differs));
  }, [prepared, region]);
  const place = region.line === null ? "Whole file" : `Line ${formatNumber(region.line)}`;
  return (
    <div role="radiogroup" aria-label={place} className={styles.region}>
      {([false, true] as const).map((wanted) => (
        <label key={String(wanted)} className={styles.side} data-passed={take === !wanted || undefined}>
          <span className={styles.pick}>
            <input type="radio" name={region.id} checked={take === wanted} onChange={() => onChoose(wanted)} />
            <b>{headings[wanted ? 1 : 0]}</b>
            {!wanted && <span>{place}</span>}
            {wanted && lost.size > 0 && <span className={styles.cost}>Loses {count(lost.size, "later line")}</span>}
          </span>
          <Content prepared={prepared} side={wanted ? "new" : "old"} line={region.line} lost={lost} />
        </label>
      ))}
    </div>
  );
}

interface ContentProps {
  prepared: PreparedDiff;
  side: "old" | "new";
  line: number | null;
  /** The lines of the old side that are later work. */
  lost: ReadonlySet<number>;
}

const Content = memo(function Content({ prepared, side, line, lost }: ContentProps): ReactElement {
  const [shown, setShown] = useState(PAGE);
  const { diff, sides } = prepared;
  const rows = useMemo(
    () =>
      diffRows(diff, sides, { split: false, context: 2, unfolded: [] }).filter(
        (row) => row.type !== "line" || row[side] !== null,
      ),
    [diff, sides, side],
  );
  const first = line ?? 1;
  if (!rows.some(({ type }) => type === "line")) {
    return (
      <p className={styles.nothing}>{line === null ? inWords(diff[side], sides[side].length) : "No lines here"}</p>
    );
  }
  return (
    <div className={styles.lines} style={{ ["--digits" as string]: String(first + sides[side].length).length }}>
      {rows.slice(0, shown).map((row, key) =>
        row.type === "line" ? (
          <div
            key={key}
            className={diffStyles.line}
            data-line={row.block ? (side === "old" ? "removed" : "added") : "unchanged"}
          >
            <i className={diffStyles.number} data-number={first + (row[side] ?? 0)} />
            <Code prepared={prepared} side={side} index={row[side] ?? 0} block={row.block} />
            {side === "old" && lost.has(row.old ?? -1) && <span className={styles.later}>Later edit</span>}
          </div>
        ) : (
          row.type === "gap" && (
            <p key={key} className={styles.same}>
              {count(row.span[1] - row.span[0], "line")} the same
            </p>
          )
        ),
      )}
      {rows.length > shown && (
        <button className={styles.same} onClick={() => setShown(shown + 5 * PAGE)}>
          Show more lines
        </button>
      )}
    </div>
  );
});

function inWords(side: Side, lines: number): string {
  if (side.type === "absent") return "No file";
  if (side.type === "folder") return "A folder";
  const mode = "mode" in side ? `, mode ${(side.mode & 0o7777).toString(8)}` : "";
  return `A ${nounOf(side)}. ${describeSide(side, lines)}${mode}`;
}
