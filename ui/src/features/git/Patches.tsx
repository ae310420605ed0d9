import { ChevronRight } from "lucide-react";
import { useState, type ReactElement } from "react";
import type { FilePatch } from "../../host";
import { Button, count, formatNumber, PathLabel } from "../../shared";
import { showText } from "../../shared/text";
import styles from "./Patches.module.css";

const FILES_AT_ONCE = 100;
/** Files start open for as long as they have no more changed lines than this in all. */
const OPEN_LINES = 300;
const LONGEST_LINE = 2000;

/** What a commit or a merge will change, file by file, as git reports it. */
export function Patches({ label, patches }: { label: string; patches: FilePatch[] }): ReactElement {
  const [shown, setShown] = useState(FILES_AT_ONCE);
  const rows: ReactElement[] = [];
  let room = OPEN_LINES;
  for (const patch of patches.slice(0, shown)) {
    const size = patch.added + patch.removed;
    const startsOpen = size <= room && patch.note !== "deleted";
    if (startsOpen) room -= size;
    rows.push(<File key={patch.path} patch={patch} startsOpen={startsOpen} />);
  }
  return (
    <ul aria-label={label} className={styles.diff}>
      {rows}
      {patches.length > shown && (
        <li className={styles.more}>
          <Button variant="quiet" onClick={() => setShown(shown + FILES_AT_ONCE)}>
            Show more of the other {count(patches.length - shown, "file")}
          </Button>
        </li>
      )}
    </ul>
  );
}

function File({ patch, startsOpen }: { patch: FilePatch; startsOpen: boolean }): ReactElement {
  const [wanted, setWanted] = useState<boolean>();
  const hasLines = patch.text !== "" || patch.is_cut;
  const open = hasLines && (wanted ?? startsOpen);
  return (
    <li>
      <button
        type="button"
        aria-expanded={open}
        disabled={!hasLines}
        className={styles.file}
        onClick={() => setWanted(!open)}
      >
        <ChevronRight size={14} />
        <PathLabel path={patch.path} from={patch.old_path} />
        <span className={styles.note}>{patch.note}</span>
        {patch.added > 0 && <span data-sign="+">+{formatNumber(patch.added)}</span>}
        {patch.removed > 0 && <span data-sign="-">−{formatNumber(patch.removed)}</span>}
      </button>
      {open && (
        <div className={styles.lines}>
          {patch.text.match(/[^\n]+/g)?.map((line, index) => (
            <div key={index} data-sign={line[0]}>
              {showLine(line)}
            </div>
          ))}
          {patch.is_cut && <div data-sign="@">The rest is too large to show here. It goes in too.</div>}
        </div>
      )}
    </li>
  );
}

function showLine(line: string): string {
  const text = line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line.replace(/\r$/, "");
  return showText(text.replaceAll("\t", "    "));
}
