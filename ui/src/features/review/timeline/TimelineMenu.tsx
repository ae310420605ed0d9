import { useVirtualizer } from "@tanstack/react-virtual";
import { History } from "lucide-react";
import { useEffect, useMemo, useRef, useState, type KeyboardEvent, type ReactElement } from "react";
import { useStore } from "zustand";
import type { TimelineEntry } from "../../../host";
import { Button, ErrorNotice, Pill, SearchField, timeAgo } from "../../../shared";
import { focusReview } from "../focus";
import { slots } from "../slots";
import { useReview, useSessionReview } from "../state/context";
import { keyOfEntry, scopeOfEntry } from "../state/timeline";
import { describeEntry, eventsOf, filesByTurn, matches } from "./describe";
import { GitEvents } from "./GitEvents";
import styles from "./Timeline.module.css";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };

const EVENT_LINES = 3;

function heightOf(moment: TimelineEntry): number {
  return (moment.type === "turn" ? 44 : 28) + 18 * Math.min(EVENT_LINES, eventsOf(moment).length);
}

/** Newest first. */
export function TimelineMenu({ completed }: { completed: boolean }): ReactElement {
  const { timeline, decisions } = useSessionReview();
  const { moments, error } = useStore(timeline.store);
  const changes = useReview(({ review }) => review?.changes);
  const waiting = useMemo(() => filesByTurn(completed ? [] : (changes ?? [])), [changes, completed]);
  const [filter, setFilter] = useState("");
  const rows = useMemo(() => moments?.filter((moment) => matches(moment, filter)).reverse() ?? [], [moments, filter]);

  // By key, so that a moment which arrives does not move it.
  const open = timeline.moment();
  const [activeKey, setActiveKey] = useState(open && keyOfEntry(open));
  const active = Math.max(
    0,
    rows.findIndex((moment) => keyOfEntry(moment) === activeKey),
  );

  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (rows[index] ? heightOf(rows[index]) : 0),
    getItemKey: useMemo(() => (index: number) => (rows[index] ? keyOfEntry(rows[index]) : index), [rows]),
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
  const pick = (moment: TimelineEntry): void => {
    focusReview();
    timeline.open(scopeOfEntry(moment));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key] ?? 0;
    const index = Math.max(0, Math.min(active + step, rows.length - 1));
    const moment = rows[index];
    if (!moment || event.nativeEvent.isComposing || (step === 0 && event.key !== "Enter")) return;
    event.preventDefault();
    if (step === 0) return pick(moment);
    setActiveKey(keyOfEntry(moment));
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
        aria-activedescendant={`moment-${active}`}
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
            const moment = rows[index];
            return (
              moment && (
                <div
                  key={key}
                  id={`moment-${index}`}
                  role="option"
                  aria-selected={index === active}
                  aria-current={moment === open}
                  className={styles.moment}
                  data-type={moment.type}
                  data-first={index === 0 || undefined}
                  data-last={index === rows.length - 1 || undefined}
                  style={{ top: start, height: size }}
                  onPointerMove={({ movementX, movementY }) =>
                    (movementX || movementY) && setActiveKey(keyOfEntry(moment))
                  }
                  onClick={() => pick(moment)}
                >
                  <Entry
                    moment={moment}
                    waiting={moment.type === "turn" ? waiting.get(moment.turn.number) : undefined}
                  />
                </div>
              )
            );
          })}
        </div>
      </div>
      {moments && rows.length === 0 && (
        <p className={styles.none}>
          {filter
            ? "Nothing in the timeline matches that."
            : "Each turn shows here, labelled by its prompt, with your edits and decisions in between."}
        </p>
      )}
      {!completed && moments?.some(({ type }) => type === "turn") && (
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

function Entry({ moment, waiting }: { moment: TimelineEntry; waiting: number | undefined }): ReactElement {
  const { session } = useSessionReview().model;
  const { icon: Icon, title, prompt, at, marks, struck } = describeEntry(moment);
  return (
    <>
      <span className={styles.node} data-waiting={waiting && true}>
        {moment.type !== "turn" && <Icon size={12} />}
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
          {moment.type === "turn" && <slots.CheckPill session={session} turn={moment.turn.number} />}
          {waiting && <Pill tone="accent">{waiting.toLocaleString("en")} to review</Pill>}
          <time title={new Date(at).toLocaleString()}>{timeAgo(at)}</time>
        </div>
        {moment.type === "turn" && (
          <div className={styles.prompt} data-none={!prompt || undefined} title={prompt}>
            {prompt || "No prompt"}
          </div>
        )}
        <GitEvents events={eventsOf(moment)} lines={EVENT_LINES} />
      </div>
    </>
  );
}
