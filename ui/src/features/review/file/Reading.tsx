import clsx from "clsx";
import { useLayoutEffect, useMemo, type ReactElement } from "react";
import { useStore } from "zustand";
import { useReview, useSessionReview } from "../state/context";
import { useOverview } from "../state/overview";
import { FileSection } from "./FileSection";
import styles from "./Reading.module.css";
import { Scroll } from "./Scroll";

/** Every listed file in one scroll or, in All files, the one that was picked. */
export function Reading(): ReactElement {
  const { model } = useSessionReview();
  const scroll = useMemo(() => new Scroll(model), [model]);
  // The model takes its folds and flags for as long as it is watched.
  useOverview();
  const groups = useReview((state) => state.groups);
  const unfolded = useReview((state) => state.unfolded);
  const reveal = useReview((state) => state.reveal);
  const listed = useMemo(
    () => model.listed().map(({ path }) => path),
    // eslint-disable-next-line react-hooks/exhaustive-deps
    [model, groups, unfolded],
  );
  const isListed = useMemo(() => new Set(listed), [listed]);
  // A file of a fold that has been closed in the list stays for as long as it is the current one.
  const apart = useReview(({ file, tab }) =>
    file && (tab === "files" || !isListed.has(file.path)) ? file.path : null,
  );
  const isAlone = useReview(({ tab }) => tab === "files");
  const paths = useMemo(
    () => (apart === null ? listed : isAlone ? [apart] : [...listed, apart]),
    [listed, apart, isAlone],
  );
  useLayoutEffect(() => scroll.setPaths(paths), [scroll, paths]);
  useLayoutEffect(() => scroll.schedule(), [scroll, reveal]);

  const drawn = useStore(scroll.store);
  return (
    <div className={styles.reading}>
      <div ref={scroll.attach} role="region" aria-label="Changes" data-files className={styles.scroller}>
        <div className={clsx(styles.files, paths.length === 1 && styles.only)}>
          <div style={{ height: drawn.before }} />
          {drawn.paths.map((path) => (
            <FileSection key={path} path={path} scroll={scroll} />
          ))}
          <div style={{ height: drawn.after }} />
        </div>
      </div>
    </div>
  );
}
