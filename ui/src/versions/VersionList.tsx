import { useVirtualizer } from "@tanstack/react-virtual";
import { Pin } from "lucide-react";
import { useEffect, useId, useRef, type KeyboardEvent, type ReactElement } from "react";
import { formatBytes, Pill } from "../shared";
import { keyName } from "../shared/commands";
import { isKnown, showTime, type Entry } from "./entries";
import styles from "./Versions.module.css";

const ROW_HEIGHT = 52;
const STEPS: Record<string, number> = { ArrowDown: -1, J: -1, ArrowUp: 1, K: 1, End: -Infinity, Home: Infinity };

interface Props {
  entries: Entry[];
  shown: Entry;
  pinned: Entry | undefined;
  /** The one that `shown` is being compared with. */
  other: Entry | undefined;
  onShow: (entry: Entry) => void;
  onPin: (entry: Entry) => void;
}

/** Newest first. */
export function VersionList({ entries, shown, pinned, other, onShow, onPin }: Props): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const id = useId();
  const virtualizer = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    paddingStart: 4,
    paddingEnd: 4,
  });
  useEffect(() => scroller.current?.focus(), []);
  const row = entries.length - shown.number;
  useEffect(() => virtualizer.scrollToIndex(row), [virtualizer, row]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[keyName(event.nativeEvent)];
    if (step === undefined) return;
    event.preventDefault();
    onShow(entries[Math.max(1, Math.min(entries.length, shown.number + step)) - 1] ?? shown);
  }

  return (
    <div
      ref={scroller}
      role="listbox"
      aria-label="Versions"
      aria-activedescendant={`${id}${shown.number}`}
      tabIndex={0}
      className={styles.list}
      onKeyDown={onKeyDown}
    >
      <div role="none" style={{ position: "relative", height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const entry = entries.at(-1 - index);
          return (
            entry && (
              <div
                key={entry.number}
                id={`${id}${entry.number}`}
                role="option"
                aria-selected={entry === shown}
                aria-setsize={entries.length}
                aria-posinset={index + 1}
                data-other={entry === other || undefined}
                className={styles.version}
                style={{ top: start, height: ROW_HEIGHT - 2 }}
                onClick={() => onShow(entry)}
              >
                <Summary entry={entry} current={index === 0} />
                <button
                  className={styles.pin}
                  tabIndex={-1}
                  title={`Compare others with version ${entry.number}`}
                  aria-label={`Pin version ${entry.number}`}
                  aria-pressed={entry === pinned}
                  disabled={!isKnown(entry)}
                  onMouseDown={(event) => event.preventDefault()}
                  onClick={(event) => {
                    event.stopPropagation();
                    onPin(entry);
                  }}
                >
                  <Pin size={13} />
                </button>
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}

function Summary({ entry, current }: { entry: Entry; current: boolean }): ReactElement {
  const { number, title, prompt, content, note, at, size, deleted } = entry;
  const facts = [at !== null && showTime(at), (content !== null || size > 0) && formatBytes(size)].filter(Boolean);
  return (
    <>
      <span className={styles.number}>{number}</span>
      <div className={styles.summary}>
        <div className={styles.line} title={prompt ?? title}>
          <span className={styles.text}>
            <b>{title}</b> {prompt}
          </span>
        </div>
        <div className={styles.line}>
          <span className={styles.facts}>{facts.join(" · ")}</span>
          {content === null ? (
            <Pill tone={deleted ? "del" : "dim"} className={styles.why}>
              {note}
            </Pill>
          ) : (
            current && <Pill tone="info">Now</Pill>
          )}
        </div>
      </div>
    </>
  );
}
