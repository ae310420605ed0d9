import { useVirtualizer } from "@tanstack/react-virtual";
import { History } from "lucide-react";
import { useCallback, useEffect, useMemo, useRef, useState, type KeyboardEvent, type ReactElement } from "react";
import { useStore } from "zustand";
import type { TimelineEntry } from "../../../host";
import { Button, clamp, ErrorNotice, formatNumber, Pill, SearchField, timeAgo } from "../../../shared";
import { focusReview } from "../focus";
import { slots } from "../slots";
import { useReview, useSessionReview } from "../state/context";
import { keyOfEntry, scopeOfEntry } from "../state/timeline";
import { describeEntry, eventsOf, filesByTurn, matches } from "./describe";
import { GitEvents } from "./GitEvents";
import styles from "./Timeline.module.css";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };

const EVENT_LINES = 3;

function heightOf(entry: TimelineEntry): number {
  return (entry.type === "turn" ? 44 : 28) + 18 * Math.min(EVENT_LINES, eventsOf(entry).length);
}

/** Newest first. */
export function TimelineMenu({ completed }: { completed: boolean }): ReactElement {
  const { timeline, decisions } = useSessionReview();
  const { entries, error } = useStore(timeline.store);
  const changes = useReview(({ review }) => review?.changes);
  const waiting = useMemo(() => filesByTurn(completed ? [] : (changes ?? [])), [changes, completed]);
  const [filter, setFilter] = useState("");
  const rows = useMemo(() => entries?.filter((entry) => matches(entry, filter)).reverse() ?? [], [entries, filter]);

  // By key, so that an entry which arrives does not move it.
  const open = timeline.entry();
  const [activeKey, setActiveKey] = useState(open && keyOfEntry(open));
  const found = rows.findIndex((entry) => keyOfEntry(entry) === activeKey);
  const active = Math.max(0, found);

  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (rows[index] ? heightOf(rows[index]) : 0),
    getItemKey: useCallback((index: number) => (rows[index] ? keyOfEntry(rows[index]) : index), [rows]),
    overscan: 6,
    paddingStart: 4,
    paddingEnd: 4,
  });
  const [reveal, setReveal] = useState({ index: active });
  useEffect(() => virtualizer.scrollToIndex(reveal.index), [virtualizer, reveal]);

  const close = (): void => {
    focusReview();
    timeline.showMenu(false);
  };
  const pick = (entry: TimelineEntry): void => {
    focusReview();
    timeline.open(scopeOfEntry(entry));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key] ?? 0;
    const index = clamp(active + step, 0, rows.length - 1);
    const entry = rows[index];
    if (!entry || event.nativeEvent.isComposing || (step === 0 && event.key !== "Enter")) return;
    event.preventDefault();
    if (step === 0) return pick(entry);
    setActiveKey(keyOfEntry(entry));
    setReveal({ index });
  };

  return (
    <div
      role="dialog"
      aria-label="Timeline"
      className={styles.menu}
      onKeyDown={(event) => {
        event.stopPropagation();
        if (event.key === "Escape") close();
      }}
      onMouseDown={(event) => {
        event.stopPropagation();
        if (!(event.target instanceof HTMLInputElement)) event.preventDefault();
      }}
      onBlur={({ currentTarget, relatedTarget }) => !currentTarget.contains(relatedTarget) && timeline.showMenu(false)}
    >
      <SearchField
        autoFocus
        className={styles.filter}
        placeholder="Filter by prompt or turn number"
        aria-controls="timeline-list"
        aria-activedescendant={`entry-${active}`}
        value={filter}
        onChange={(text) => {
          setFilter(text);
          setActiveKey(undefined);
          setReveal({ index: 0 });
        }}
        onKeyDown={onKeyDown}
      />
      {error && <ErrorNotice error={error} />}
      <div ref={scroller} className={styles.scroller} tabIndex={-1}>
        <div id="timeline-list" role="listbox" aria-label="Moments" style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ key, index, start, size }) => {
            const entry = rows[index];
            return (
              entry && (
                <div
                  key={key}
                  id={`entry-${index}`}
                  role="option"
                  aria-selected={index === active}
                  aria-current={entry === open}
                  className={styles.entry}
                  data-type={entry.type}
                  data-first={index === 0 || undefined}
                  data-last={index === rows.length - 1 || undefined}
                  style={{ top: start, height: size }}
                  onPointerMove={({ movementX, movementY }) =>
                    (movementX || movementY) && setActiveKey(keyOfEntry(entry))
                  }
                  onClick={() => pick(entry)}
                >
                  <Entry entry={entry} waiting={entry.type === "turn" ? waiting.get(entry.turn.number) : undefined} />
                </div>
              )
            );
          })}
        </div>
      </div>
      {entries && rows.length === 0 && (
        <p className={styles.none}>
          {filter
            ? "Nothing in the timeline matches that."
            : "Each turn shows here, labelled by its prompt, with your edits and decisions in between."}
        </p>
      )}
      {!completed && entries?.some(({ type }) => type === "turn") && (
        <footer className={styles.foot}>
          <Button
            variant="quiet"
            icon={History}
            onClick={() => {
              close();
              decisions.restore(0);
            }}
          >
            Restore to before turn 1…
          </Button>
        </footer>
      )}
    </div>
  );
}

function Entry({ entry, waiting }: { entry: TimelineEntry; waiting: number | undefined }): ReactElement {
  const { session } = useSessionReview().model;
  const { icon: Icon, title, prompt, at, marks, struck } = describeEntry(entry);
  return (
    <>
      <span className={styles.node} data-waiting={waiting && true}>
        {entry.type !== "turn" && <Icon size={12} />}
      </span>
      <div className={styles.words} data-struck={struck || undefined}>
        <div className={styles.line}>
          <span className={styles.title} title={title}>
            {title}
          </span>
          {marks.map(({ label, tone }) => (
            <Pill key={label} tone={tone}>
              {label}
            </Pill>
          ))}
          {entry.type === "turn" && <slots.CheckPill session={session} turn={entry.turn.number} />}
          {waiting && <Pill tone="accent">{formatNumber(waiting)} to review</Pill>}
          <time title={new Date(at).toLocaleString()}>{timeAgo(at)}</time>
        </div>
        {entry.type === "turn" && (
          <div className={styles.prompt} data-none={!prompt || undefined} title={prompt}>
            {prompt || "No prompt"}
          </div>
        )}
        <GitEvents events={eventsOf(entry)} lines={EVENT_LINES} />
      </div>
    </>
  );
}
