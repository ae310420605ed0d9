import { memo, useEffect, useLayoutEffect, useRef, useState, type ReactElement } from "react";
import { useKeptSessions, useSessionList } from "../data";
import { focusReview } from "../features/review/focus";
import { ReviewPane } from "../features/review/ReviewPane";
import type { Session } from "../host";
import { IsVisibleContext } from "../shared";
import { afterPaint } from "../shared/afterPaint";
import { ErrorBoundary } from "../shared/ErrorBoundary";
import styles from "./App.module.css";

const Pane = memo(ReviewPane);

interface Props {
  session: Session;
  expanded: boolean;
  onToggleExpanded: () => void;
}

/**
 * The reviews of the kept sessions stay laid out beside the window, so that going to one only paints it. Any way
 * of hiding them would have every element styled again on their return, which takes longer than a switch may.
 */
export function KeptReviews({ session: front, ...expansion }: Props): ReactElement {
  const kept = useKeptSessions();

  // The review that takes input and follows the engine's events follows a frame later.
  const [active, setActive] = useState(front.id);
  useEffect(() => afterPaint(() => setActive(front.id)), [front.id]);

  const stack = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    stack.current?.querySelector(":scope > :not([data-behind])")?.removeAttribute("inert");
  }, [front.id]);
  useLayoutEffect(() => {
    if (stack.current?.contains(document.activeElement)) focusReview();
  }, [active]);

  return (
    <div ref={stack} className={styles.stack}>
      {useSessionList()
        .filter(({ id }) => kept.includes(id))
        .map((session) => (
          <div
            key={session.id}
            className={styles.kept}
            data-behind={session.id !== front.id || undefined}
            aria-hidden={session.id !== front.id}
            onFocusCapture={() => session.id !== front.id && session.id !== active && skipHiddenReviews(stack.current)}
            // No key may decide on a change that is out of sight.
            onKeyDownCapture={(event) => session.id !== front.id && event.stopPropagation()}
          >
            <ErrorBoundary name="The review">
              <IsVisibleContext value={session.id === active}>
                <Pane session={session} isHidden={session.id !== active} {...expansion} />
              </IsVisibleContext>
            </ErrorBoundary>
          </div>
        ))}
    </div>
  );
}

/** Once Tab has strayed out of sight, takes each review there out of the order until it is on show again. */
function skipHiddenReviews(stack: HTMLElement | null): void {
  stack?.querySelectorAll<HTMLElement>(":scope > [data-behind]").forEach((review) => (review.inert = true));
  focusReview();
}
