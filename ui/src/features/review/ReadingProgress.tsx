import { useMemo, type ReactElement } from "react";
import { filesInAll } from "../../data";
import { count, formatNumber, Progress } from "../../shared";
import styles from "./ReviewPane.module.css";
import { useReview, useSessionReview } from "./state/context";
import { overviewOf, useOverview } from "./state/overview";

/** "214 lines to read of 3,180 in 41 files", and how much has been decided or seen. */
export function ReadingProgress(): ReactElement | false {
  const { model } = useSessionReview();
  const groups = useReview((state) => state.groups);
  const seen = useReview((state) => state.seen);
  const view = useOverview();
  const { files, changed, toRead, done } = useMemo(() => {
    const listed = model.scope ? groups.own : filesInAll(groups);
    const decided = view ? overviewOf(model).mostToRead - view.overview.lines.to_read : 0;
    const sums = { files: listed.length, changed: 0, toRead: 0, seen: 0 };
    for (const { path, hunks } of listed) {
      // A file that the overview has yet to see is all to read.
      const all = hunks.reduce((sum, hunk) => sum + hunk.old_lines + hunk.new_lines, 0);
      const lines = view?.of(path)?.file.lines ?? { changed: all, to_read: all };
      sums.changed += lines.changed;
      sums.toRead += lines.to_read;
      if (seen.has(path)) sums.seen += lines.to_read;
    }
    return { ...sums, done: (decided + sums.seen) / (decided + sums.toRead || 1) };
  }, [model, groups, seen, view]);

  return (
    files > 0 &&
    changed > 0 && (
      <div className={styles.progress} data-progress>
        {!model.scope && <Progress value={done} label="Decided or seen" />}
        <span>
          <b>{view ? `${count(toRead, "line")} to read` : count(changed, "line")}</b>
          <span>
            {toRead < changed && ` of ${formatNumber(changed)}`} in {count(files, "file")}
          </span>
        </span>
      </div>
    )
  );
}
