import {
  ArrowRightLeft,
  Download,
  FileClock,
  FileDiff,
  Maximize2,
  PanelRight,
  PanelRightOpen,
  ShieldCheck,
  SquareTerminal,
} from "lucide-react";
import { useCallback, useEffect, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { hideTranscript, revealColumn, useLayout, useSavedState, type Column } from "../data";
import { MessageBox } from "../features/messages/MessageBox";
import { openProtection } from "../features/protection/ProtectionDialog";
import { focusReview } from "../features/review/focus";
import { BESIDE_WIDTH, IsBesideContext } from "../features/review/list/sidebarState";
import { useShownFiles } from "../features/review/shownFiles";
import { findFileHistory } from "../features/review/versions/FindFile";
import { openHandOver } from "../features/start/HandOverDialog";
import { Suggestions } from "../features/suggestions/Suggestions";
import { TerminalsPane } from "../features/terminals/TerminalsPane";
import { focusTerminal } from "../features/terminals/views";
import { openExport } from "../features/transcript/ExportDialog";
import { SessionRounds } from "../features/transcript/rounds/RoundsButtons";
import { TranscriptPane } from "../features/transcript/TranscriptPane";
import type { Session } from "../host";
import { Pill, useCommands } from "../shared";
import { ErrorBoundary } from "../shared/ErrorBoundary";
import styles from "./App.module.css";
import { Dock } from "./Dock";
import { KeptReviews } from "./KeptReviews";
import { Splitter } from "./Splitter";
import { useIsDocked } from "./useIsDocked";
import { useWidths } from "./useWidths";
import { RAIL, REVIEW_MIN } from "./widths";

function goTo(column: Column): void {
  revealColumn(column);
  if (column === "review") focusReview();
  else focusTerminal();
}

function toggleFolded(column: Column): void {
  useLayout.setState({ expanded: false });
  useSavedState.setState(({ folded }) => ({ folded: folded === column ? "" : column }));
}

/** A session's terminals and its review, side by side, or the review alone above its agent. */
export function Workbench({ session }: { session: Session }): ReactElement {
  const widths = useWidths();
  const expanded = useLayout((state) => state.expanded);
  const folded = useSavedState((state) => (expanded ? "" : state.folded));
  const isDocked = useIsDocked(session);
  const toggleExpanded = useCallback(() => {
    if (isDocked) return revealColumn("terminals");
    flushSync(() => useLayout.setState({ expanded: true }));
    focusReview();
  }, [isDocked]);
  const revealTerminals = useCallback(() => revealColumn("terminals"), []);
  useEffect(() => () => useLayout.setState({ expanded: false }), []);

  useShownFiles(session.id);

  useCommands("Window", [
    { id: "go.review", title: "Go to the review", icon: FileDiff, keys: "Ctrl+Shift+R", run: () => goTo("review") },
    {
      id: "go.terminal",
      title: "Go to the terminal",
      icon: SquareTerminal,
      keys: "Ctrl+Shift+J",
      run() {
        hideTranscript(session.id);
        goTo("terminals");
      },
    },
    {
      id: "review.fill",
      title: isDocked ? "Bring back the other columns" : "Fill the window with the review",
      icon: Maximize2,
      keys: "Ctrl+Shift+X",
      run: toggleExpanded,
    },
    {
      id: "fold.terminals",
      title: "Show or hide the terminals",
      icon: SquareTerminal,
      run: () => (isDocked ? revealTerminals() : toggleFolded("terminals")),
    },
    { id: "fold.review", title: "Show or hide the review", icon: PanelRight, run: () => toggleFolded("review") },
    {
      id: "history.find",
      group: "This session",
      title: "Find a file’s history by its path",
      detail: "Recover a deleted file",
      icon: FileClock,
      run: () => findFileHistory(session),
    },
    {
      id: "protection",
      group: "This session",
      title: "Show what is not protected",
      icon: ShieldCheck,
      disabled: session.status === "completed",
      run: () => openProtection(session),
    },
  ]);

  return (
    <>
      <main
        aria-label="Terminals"
        className={styles.column}
        hidden={isDocked}
        style={folded === "review" ? undefined : { flex: "none", width: widths.terminals }}
      >
        <ErrorBoundary name="The terminals" resetKey={session.id}>
          <TerminalsPane
            session={session}
            onReveal={revealTerminals}
            onFold={toggleFolded}
            tools={<SessionRounds session={session.id} />}
            menuItems={[
              { label: "Hand over to another agent…", icon: ArrowRightLeft, onSelect: () => openHandOver(session) },
              { label: "Export the session…", icon: Download, onSelect: () => openExport(session) },
            ]}
            drawTranscript={(onClose) => <TranscriptPane key={session.id} session={session} onClose={onClose} />}
          >
            {(recipient) => (
              <>
                <Suggestions session={session} onReveal={revealTerminals} />
                {!isDocked && <MessageBox session={session} terminal={recipient} onReveal={revealTerminals} />}
              </>
            )}
          </TerminalsPane>
        </ErrorBoundary>
      </main>
      {folded === "review" && <div className={styles.rule} />}
      {folded === "" && !isDocked && (
        <Splitter
          label="Width of the terminals"
          value={widths.terminals}
          min={widths.terminalsMin}
          max={widths.shared - REVIEW_MIN}
          onChange={(width) => useSavedState.setState({ terminalsShare: width / widths.shared })}
        />
      )}
      <section aria-label="Review column" className={styles.column} hidden={folded === "review"}>
        <div className={styles.reviews}>
          <IsBesideContext value={widths.shared - (isDocked ? 0 : widths.terminals) >= BESIDE_WIDTH}>
            <KeptReviews session={session} expanded={isDocked} onToggleExpanded={toggleExpanded} />
          </IsBesideContext>
        </div>
        {isDocked && <Dock session={session} onReveal={revealTerminals} onShowTerminal={() => goTo("terminals")} />}
      </section>
      {folded === "review" && (
        <button className={styles.folded} style={{ width: RAIL }} onClick={() => revealColumn("review")}>
          <PanelRightOpen size={15} />
          <b>Review</b>
          {session.to_review > 0 && <Pill tone="accent">{session.to_review > 99 ? "99+" : session.to_review}</Pill>}
        </button>
      )}
    </>
  );
}
