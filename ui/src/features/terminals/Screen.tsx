import { X } from "lucide-react";
import { useLayoutEffect, useRef, type ReactElement } from "react";
import { useTerminals } from "../../data";
import type { Terminal } from "../../host";
import { ErrorState, IconButton } from "../../shared";
import { afterPaint } from "../../shared/afterPaint";
import { showText } from "../../shared/text";
import { Find } from "./Find";
import { SPLIT_KEYS, type Panes } from "./split";
import styles from "./Terminals.module.css";
import { focusTerminal, screenContainer, showViews, useFailures, useFrontView } from "./views";

/** A terminal that comes to the front takes the keys, unless the user is busy in one of these. */
const KEEPS_FOCUS = "[role=dialog], [role=menu], [role=tablist], [aria-label='Review column'], textarea:not(.xterm *)";

interface Props {
  /** The one in front. */
  terminal: Terminal | undefined;
  panes: Panes;
  onUnsplit: () => void;
}

export function Screen({ terminal, panes, onUnsplit }: Props): ReactElement {
  const holder = useRef<HTMLDivElement>(null);
  const failures = useFailures();
  const failure = terminal && failures[terminal.id];
  const [shown, main, side] = [terminal, panes.main, panes.side].map((each) =>
    each && failures[each.id] === undefined ? each : undefined,
  );
  const view = useFrontView();
  const finding = useTerminals((state) => state.finding);

  useLayoutEffect(() => holder.current?.append(screenContainer), []);
  useLayoutEffect(() => {
    const hadFocus = screenContainer.contains(document.activeElement);
    showViews({ main, side }, shown?.id);
    // Moving the focus redraws both terminals, so it waits until the new one is on screen.
    return afterPaint(() => {
      if (document.activeElement?.closest(KEEPS_FOCUS)) return;
      if (shown || hadFocus) focusTerminal();
    });
    // eslint-disable-next-line react-hooks/exhaustive-deps -- a terminal's changing activity is no reason to refocus
  }, [shown?.id, main?.id, main?.resumes, side?.id, side?.resumes]);

  return (
    <>
      <div role="tabpanel" aria-label={shown && showText(shown.title)} className={styles.holder} hidden={!shown}>
        <div ref={holder} />
        {side && (
          <div className={styles.side} data-front={side === shown || undefined}>
            <span>{showText(side.title)}</span>
            <IconButton icon={X} label="Show one terminal" keys={SPLIT_KEYS} onClick={onUnsplit} />
          </div>
        )}
        {view?.terminal.id === finding && <Find key={finding} view={view} />}
      </div>
      {terminal && failure !== undefined && (
        <ErrorState
          title="This terminal cannot be shown"
          error={failure}
          onRetry={() => useFailures.setState({ [terminal.id]: undefined })}
        />
      )}
    </>
  );
}
