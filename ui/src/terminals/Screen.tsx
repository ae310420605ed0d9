import { use, useLayoutEffect, useRef, type ReactElement } from "react";
import { create } from "zustand";
import type { Terminal } from "../engine";
import { ErrorState } from "../shared";
import { afterPaint } from "../shared/afterPaint";
import styles from "./Terminals.module.css";
import { dropView, focusTerminal, fontLoaded, showView, stage } from "./views";

/** A terminal that comes to the front takes the keys, unless the user is busy in one of these. */
const KEEPS_FOCUS = "[role=dialog], [role=menu], [role=tablist], [aria-label='Review column'], textarea:not(.xterm *)";

/** Why a running terminal could not be attached, by its id. */
const useFailures = create<Record<string, unknown>>(() => ({}));

function onFailure(id: string, error: unknown): void {
  dropView(id);
  useFailures.setState({ [id]: error });
}

export function Screen({ terminal }: { terminal: Terminal | undefined }): ReactElement {
  use(fontLoaded);
  const holder = useRef<HTMLDivElement>(null);
  const failure = useFailures((failures) => terminal && failures[terminal.id]);
  const shown = failure === undefined ? terminal : undefined;

  useLayoutEffect(() => holder.current?.append(stage), []);
  useLayoutEffect(() => {
    const hadFocus = stage.contains(document.activeElement);
    showView(shown, onFailure);
    // Moving the focus redraws both terminals, so it waits until the new one is on screen.
    return afterPaint(() => {
      if (document.activeElement?.closest(KEEPS_FOCUS)) return;
      if (shown || hadFocus) focusTerminal();
    });
    // eslint-disable-next-line react-hooks/exhaustive-deps -- a terminal's changing activity is no reason to refocus
  }, [shown?.id, shown?.resumes]);

  return (
    <>
      <div ref={holder} role="tabpanel" className={styles.holder} hidden={!shown} />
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
