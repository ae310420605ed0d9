import { Pin } from "lucide-react";
import type { ReactElement } from "react";
import type { OsText } from "../../../host";
import { formatBytes, Pill } from "../../../shared";
import { showPath } from "../../../shared/text";
import { isKnown, showTime, type VersionEntry } from "./entries";
import { SideList } from "./SideList";
import styles from "./Versions.module.css";

interface Props {
  /** The file's name now. */
  path: OsText;
  entries: VersionEntry[];
  shown: VersionEntry;
  pinned: VersionEntry | undefined;
  /** The one that `shown` is being compared with. */
  other: VersionEntry | undefined;
  onShow: (entry: VersionEntry) => void;
  onPin: (entry: VersionEntry) => void;
}

/** Newest first. */
export function VersionList({ path, entries, shown, pinned, other, onShow, onPin }: Props): ReactElement {
  return (
    <SideList label="Versions" items={entries.toReversed()} shown={shown} other={other} onShow={onShow}>
      {(entry) => (
        <>
          <Summary entry={entry} current={entry === entries.at(-1)} name={path} />
          {/* For the pointer alone: an option may hold no control, and the heading has one. */}
          <span
            className={styles.pin}
            title={`Compare others with version ${entry.number}`}
            data-pinned={entry === pinned || undefined}
            data-unknown={!isKnown(entry) || undefined}
            onClick={(event) => {
              event.stopPropagation();
              onPin(entry);
            }}
          >
            <Pin size={13} role="img" aria-label="Pinned" aria-hidden={entry !== pinned} />
          </span>
        </>
      )}
    </SideList>
  );
}

function Summary({ entry, current, name }: { entry: VersionEntry; current: boolean; name: OsText }): ReactElement {
  const { number, title, prompt, content, note, at, size, deleted, path } = entry;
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
          {path !== name && (
            <Pill className={styles.why} title={`It was then called ${showPath(path)}`}>
              as {showPath(path)}
            </Pill>
          )}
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
