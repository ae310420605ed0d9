import clsx from "clsx";
import { memo, useCallback, useContext, useEffect, useLayoutEffect, useRef, useState, type ReactElement } from "react";
import type { OsText } from "../../../host";
import { ErrorState, IsVisibleContext, Loading, Notice } from "../../../shared";
import { afterPaint } from "../../../shared/afterPaint";
import { useFile, useReview, useSessionReview } from "../state/context";
import { FileBody } from "./FileBody";
import { Heading } from "./Heading";
import { guessHeight } from "./heights";
import { Lines } from "./Lines";
import { Notices, Renamed } from "./Notices";
import styles from "./Reading.module.css";
import type { Scroll } from "./Scroll";
import { useFrame } from "./useFrame";
import { isLinesView, viewsOf } from "./views";

/** One file in the scroll. Its lines run on with the others'. Any other view has a frame, no taller than the screen. */
export const FileSection = memo(function FileSection({ path, scroll }: { path: OsText; scroll: Scroll }): ReactElement {
  const { model } = useSessionReview();
  const file = useFile(path);
  const change = useReview(({ byPath }) => byPath.get(path));
  const isCurrent = useReview(({ file }) => file?.path === path);
  const isClosed = useReview(({ openings }) => openings.get(path)?.isClosed === true);
  const chosen = useReview((state) => state.views);
  const isVisible = useContext(IsVisibleContext);
  const { diff, error } = file ?? {};
  const views = file && diff ? viewsOf(diff, chosen, file) : undefined;
  const view = views?.current;
  const isFramed = !isClosed && (Boolean(error) || (view !== undefined && !isLinesView(view)));
  const isLoading = !isClosed && !diff && !error;

  // A table or a document is slow to draw, so the file that the reader asked for is painted before its neighbours.
  const [isDue, setDue] = useState(false);
  if (isCurrent && !isDue) setDue(true);
  useEffect(() => (isFramed && !isDue ? afterPaint(() => setDue(true)) : undefined), [isFramed, isDue]);

  const element = useRef<HTMLElement>(null);
  const frame = useFrame(element, isFramed ? `${view}` : null, model.heights.get(path));
  const register = useCallback(
    (section: HTMLElement) => {
      element.current = section;
      scroll.sections.set(path, section);
      return () => void scroll.sections.delete(path);
    },
    [scroll, path],
  );
  useLayoutEffect(() => scroll.schedule());

  const body = (): ReactElement => {
    if (error) {
      return <ErrorState error={error} title="This file cannot be shown" onRetry={() => void model.loader.reload()} />;
    }
    if (!file || !diff || !view) return isCurrent ? <Loading label="Reading the file" /> : <></>;
    if (isFramed && !isDue) return <></>;
    return (
      <>
        <Notices diff={diff} change={change} marks={file.marks} formed={view === "natural" || view === "structure"} />
        {change && view === "structure" && <Renamed change={change} />}
        {file.unparsed && <Notice>{`Shown as text. ${file.unparsed}`}</Notice>}
        {isLinesView(view) ? (
          <Lines {...{ file, diff, scroll, isCurrent }} split={view === "split"} />
        ) : (
          // Only the current file's view offers commands and takes keys.
          <IsVisibleContext value={isVisible && isCurrent}>
            <FileBody key={`${view} ${file.visit}`} {...{ file, diff, view, isCurrent }} onShown={frame.onShown} />
          </IsVisibleContext>
        )}
      </>
    );
  };

  return (
    <section
      ref={register}
      aria-label={isCurrent ? "Open file" : undefined}
      className={clsx(styles.file, isFramed && styles.framed)}
      data-file
      data-current-file={isCurrent || undefined}
      data-loading={isLoading || undefined}
      style={{ height: isLoading ? (model.heights.get(path) ?? guessHeight(change)) : frame.height }}
      onMouseDownCapture={() => model.pointAtFile(path)}
      onFocusCapture={() => model.pointAtFile(path)}
    >
      <Heading {...{ path, file, change, views, isCurrent, isClosed }} />
      {!isClosed && body()}
    </section>
  );
});
