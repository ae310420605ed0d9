import clsx from "clsx";
import { ListFilter, PanelLeft } from "lucide-react";
import { useEffect, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { useLayout, useSavedState, useSelectedSession } from "../data";
import { FILTER_ID } from "../features/sessions/filter";
import { SessionList } from "../features/sessions/SessionList";
import { SessionRail } from "../features/sessions/SessionRail";
import { useCommands } from "../shared";
import { ErrorBoundary } from "../shared/ErrorBoundary";
import styles from "./App.module.css";
import { openPalette } from "./Palette";
import { Splitter } from "./Splitter";
import { useWidths } from "./useWidths";
import { RAIL, SESSIONS_MIN } from "./widths";

function closeDrawer(): void {
  useLayout.setState({ drawer: false });
}

/** The list where there is room for it, else a rail from which the list opens as a drawer. */
export function SessionsColumn(): ReactElement | null {
  const { sessions: width, sessionsFit, sessionsMax } = useWidths();
  const expanded = useLayout((view) => view.expanded);
  const drawer = useLayout((view) => view.drawer);
  const selected = useSelectedSession()?.id;
  const covered = expanded && selected !== undefined;
  useEffect(closeDrawer, [selected, sessionsFit]);

  function toggle(): void {
    if (sessionsFit && !covered) useSavedState.setState({ sessionsOpen: width === null });
    else useLayout.setState({ drawer: !drawer, expanded: false });
  }
  function filter(): void {
    if (!document.getElementById(FILTER_ID)) flushSync(toggle);
    document.getElementById(FILTER_ID)?.focus();
  }
  useCommands("Window", [
    { id: "sessions.toggle", title: "Show or hide the sessions", icon: PanelLeft, keys: "Ctrl+Shift+B", run: toggle },
    { id: "sessions.filter", title: "Filter the sessions", icon: ListFilter, keys: "Ctrl+Shift+O", run: filter },
  ]);

  const list = (
    <ErrorBoundary name="The sessions">
      <SessionList onHide={toggle} onSearch={openPalette} />
    </ErrorBoundary>
  );
  if (width !== null) {
    return (
      <>
        <nav aria-label="Sessions" className={styles.sessions} style={{ width }}>
          {list}
        </nav>
        <Splitter
          label="Width of the sessions"
          value={width}
          min={SESSIONS_MIN}
          max={sessionsMax}
          onChange={(sessionsWidth) => useSavedState.setState({ sessionsWidth })}
        />
      </>
    );
  }
  return (
    <>
      <nav aria-label="Sessions" className={styles.sessions} style={{ width: RAIL }} inert={drawer}>
        <SessionRail onShow={toggle} onSearch={openPalette} />
      </nav>
      <div className={styles.rule} />
      {drawer && (
        <>
          <div className={styles.behindDrawer} onPointerDown={closeDrawer} />
          <nav
            aria-label="Sessions"
            className={clsx(styles.sessions, styles.drawer)}
            style={{ width: 272 }}
            ref={focusSelected}
            onKeyDown={(event) => event.key === "Escape" && closeDrawer()}
          >
            {list}
          </nav>
        </>
      )}
    </>
  );
}

function focusSelected(drawer: HTMLElement | null): void {
  (drawer?.querySelector<HTMLElement>("[aria-current=true]") ?? drawer?.querySelector("button"))?.focus();
}
