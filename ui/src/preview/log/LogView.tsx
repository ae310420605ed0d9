import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ArrowDownToLine, ChevronDown, ChevronUp } from "lucide-react";
import {
  useCallback,
  useDeferredValue,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type ReactElement,
  type ReactNode,
} from "react";
import type { LogLine, LogPreview } from "../../engine";
import { Button, IconButton } from "../../shared";
import { Frame } from "../parts/Frame";
import { MAX_SHOWN, Marked, clip, patternOf } from "../parts/Marked";
import parts from "../parts/parts.module.css";
import { GROUPS, countGroups, groupLines, type Group } from "./levels";
import styles from "./Log.module.css";

const ROW_HEIGHT = 20;
/** Theme colours for the eight ANSI ones, which the bright eight share. */
const COLORS = ["dim", "del", "add", "accent", "info", "kw", "info", "text"];

export function LogView({ log: latest }: { log: LogPreview }): ReactElement {
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState<Group[]>([]);
  /** The line of the current match. */
  const [current, setCurrent] = useState<number>();
  /** The log as it was when the reader left its end. */
  const [left, setLeft] = useState<LogPreview | null>(null);
  // Once a log is so long that lines drop off its top, an update would move the text being read.
  const log = left && latest.first_line !== 1 ? left : latest;
  const { lines, first_line: firstLine } = log;
  const following = left === null;
  const search = useDeferredValue(query);

  const groups = useMemo(() => groupLines(lines), [lines]);
  const counts = useMemo(() => countGroups(lines, groups), [lines, groups]);
  const shown = useMemo(
    () => [...groups.keys()].filter((line) => chosen.length === 0 || chosen.includes(groups[line] ?? "other")),
    [groups, chosen],
  );
  const pattern = useMemo(() => patternOf(search), [search]);
  const matches = useMemo(
    () => (pattern ? shown.filter((line) => pattern.test(lines[line]?.text ?? "")) : []),
    [lines, shown, pattern],
  );
  const longest = useMemo(() => lines.reduce((most, { text }) => Math.max(most, text.length), 0), [lines]);
  const digits = firstLine === null ? 0 : String(firstLine + lines.length).length;

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: shown.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: 6,
    paddingEnd: 6,
    overscan: 15,
  });
  useLayoutEffect(() => {
    if (following) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [following, shown, list.scrollRect?.height]);

  const onScroll = (): void => {
    if (!scroller.current) return;
    const { scrollHeight, scrollTop, clientHeight } = scroller.current;
    const atEnd = scrollHeight - scrollTop - clientHeight < ROW_HEIGHT;
    setLeft(atEnd ? null : log);
  };
  const goTo = (line: number | undefined): void => {
    setCurrent(line);
    if (line !== undefined) list.scrollToIndex(shown.indexOf(line), { align: "center" });
  };
  const step = (by: 1 | -1): void => {
    const from = current ?? -1;
    const next = by > 0 ? matches.find((line) => line > from) : matches.findLast((line) => line < from);
    goTo(next ?? matches.at(by > 0 ? 0 : -1));
  };
  const goToFirstMatch = useEffectEvent(() => goTo(matches[0]));
  useLayoutEffect(() => goToFirstMatch(), [pattern]);
  // A match far along its line is out of sight until the view moves sideways too.
  const revealMatch = useCallback((row: HTMLElement | null): void => {
    const [view, mark] = [scroller.current, row?.querySelector("mark")];
    if (view && mark) view.scrollLeft = Math.max(0, mark.offsetLeft + mark.offsetWidth + 40 - view.clientWidth);
  }, []);

  const choose = (group: Group): void =>
    setChosen(chosen.includes(group) ? chosen.filter((other) => other !== group) : [...chosen, group]);
  const offered = GROUPS.filter((group) => counts.has(group) || chosen.includes(group));
  const position = matches.indexOf(current ?? -1) + 1;

  const tools = (
    <>
      {pattern && (
        <span className={styles.steps}>
          <span role="status">
            {matches.length === 0 ? "No matches" : `${position || "–"} of ${matches.length.toLocaleString("en")}`}
          </span>
          <IconButton icon={ChevronUp} label="Previous match" keys="Shift+Enter" onClick={() => step(-1)} />
          <IconButton icon={ChevronDown} label="Next match" keys="Enter" onClick={() => step(1)} />
        </span>
      )}
      <span className={parts.end} role="group" aria-label="Show only these levels">
        {offered.some((group) => group !== "other") &&
          offered.map((group) => (
            <button
              key={group}
              type="button"
              className={styles.level}
              data-level={group}
              aria-pressed={chosen.includes(group)}
              onClick={() => choose(group)}
            >
              {group} <b>{(counts.get(group) ?? 0).toLocaleString("en")}</b>
            </button>
          ))}
      </span>
    </>
  );

  return (
    <Frame search={{ label: "Search the log", value: query, onChange: setQuery, onStep: step }} tools={tools}>
      <div
        ref={scroller}
        data-scroller
        role="list"
        aria-label="Log"
        tabIndex={0}
        className={parts.scroller}
        onScroll={onScroll}
      >
        <div
          className={parts.rows}
          style={{ height: list.getTotalSize(), width: `${Math.min(longest, MAX_SHOWN) + digits + 6}ch` }}
        >
          {list.getVirtualItems().map(({ index, start }) => {
            const number = shown[index] ?? 0;
            const line = lines[number];
            return (
              <div
                key={number}
                ref={number === current ? revealMatch : undefined}
                role="listitem"
                aria-current={number === current}
                data-level={groups[number]}
                className={clsx(parts.row, styles.line)}
                style={{ top: start, height: ROW_HEIGHT }}
              >
                {firstLine !== null && (
                  <span className={parts.number} style={{ width: `${digits}ch` }}>
                    {firstLine + number}
                  </span>
                )}
                <span>{line && <Painted line={line} pattern={pattern} />}</span>
              </div>
            );
          })}
        </div>
      </div>
      {shown.length === 0 && <p className={parts.none}>No line has these levels.</p>}
      {!following && (
        <Button className={styles.follow} icon={ArrowDownToLine} onClick={() => setLeft(null)}>
          Follow
        </Button>
      )}
    </Frame>
  );
}

/** A line in its own colours, unless it has a match, which may span several. */
function Painted({ line: { text, colors = [] }, pattern }: { line: LogLine; pattern: RegExp | null }): ReactNode {
  if (pattern?.test(text)) return <Marked text={text} pattern={pattern} />;
  const shown = clip(text);
  const spans = colors.filter(({ start }) => start < shown.length);
  const piece = (start?: number, end?: number): ReactNode => <Marked text={shown.slice(start, end)} pattern={null} />;
  return (
    <>
      {spans.map(({ start, end, color }, index) => (
        <span key={start}>
          {piece(spans[index - 1]?.end, start)}
          <span style={{ color: `var(--${COLORS[color % 8]})` }}>{piece(start, end)}</span>
        </span>
      ))}
      {piece(spans.at(-1)?.end)}
    </>
  );
}
