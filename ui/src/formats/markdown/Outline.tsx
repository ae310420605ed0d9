import { TableOfContents } from "lucide-react";
import { memo, useEffect, useState, type ReactElement } from "react";
import type { TocEntry } from "../../host";
import { Button } from "../../shared";
import { showText } from "../../shared/text";
import { useFixedHeightRows } from "../../shared/useFixedHeightRows";
import styles from "./Markdown.module.css";

interface Props {
  toc: TocEntry[];
  current: TocEntry | undefined;
  onJump: (anchor: string) => void;
}

const ROW_HEIGHT = 24;

/** A column beside the page or, where that would crowd it, a panel that drops from a bar above. */
export const Outline = memo(function Outline({ toc, current, onJump }: Props): ReactElement {
  const [dropped, setDropped] = useState(false);
  const [list, scroller] = useFixedHeightRows(toc.length, ROW_HEIGHT, { overscan: 10 });
  const at = current ? toc.indexOf(current) : 0;
  useEffect(() => list.scrollToIndex(at), [list, at, dropped]);
  const top = toc.reduce((highest, { level }) => Math.min(highest, level), 6);

  return (
    <nav aria-label="Contents" className={styles.contents} data-dropped={dropped}>
      <h2>Contents</h2>
      <div className={styles.bar}>
        <Button variant="quiet" icon={TableOfContents} aria-expanded={dropped} onClick={() => setDropped(!dropped)}>
          Contents
        </Button>
        <span>{showText(current?.text ?? "")}</span>
      </div>
      <div ref={scroller} className={styles.entries}>
        <div style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const entry = toc[index];
            if (!entry) return null;
            return (
              <button
                key={entry.id}
                type="button"
                title={showText(entry.text)}
                aria-current={entry === current}
                style={{ top: start, height: ROW_HEIGHT, paddingLeft: 10 + (entry.level - top) * 10 }}
                onClick={() => {
                  setDropped(false);
                  onJump(entry.id);
                }}
              >
                {showText(entry.text)}
              </button>
            );
          })}
        </div>
      </div>
    </nav>
  );
});
