import { useEffect, type ReactElement } from "react";
import { refreshSessions, useAppearance, useSelectedSession, useSessions } from "../data";
import { SessionCommands } from "../features/sessions/SessionCommands";
import { SettingsCommands } from "../features/settings/SettingsCommands";
import { Start } from "../features/start/Start";
import { useConnection } from "../host/connection";
import { ErrorState, Notice, Spinner } from "../shared";
import { ErrorBoundary } from "../shared/ErrorBoundary";
import { Modal } from "../shared/modal";
import { showText } from "../shared/text";
import { Toasts } from "../shared/Toasts";
import styles from "./App.module.css";
import { AppCommands } from "./AppCommands";
import { EngineDown } from "./EngineDown";
import { LazyWorkbench } from "./LazyWorkbench";
import { SessionsColumn } from "./SessionsColumn";
import { StatusBar } from "./StatusBar";

export function App(): ReactElement {
  const connection = useConnection((state) => state.connection);
  const problem = useAppearance((state) => state.problem);
  const failure = connection.status === "failed" ? connection.error : null;
  return (
    <div className={styles.app}>
      {failure && <EngineDown error={failure} />}
      {/* Kept while the engine is down, with whatever the user was typing. */}
      <div className={styles.app} hidden={failure !== null}>
        {problem && <Notice tone="warning">{problem}</Notice>}
        <ErrorBoundary name="The window">
          <Columns />
        </ErrorBoundary>
      </div>
      {!failure && (
        <>
          <AppCommands />
          <SessionCommands />
          <SettingsCommands />
          <ErrorBoundary name="The dialog">
            <Modal />
          </ErrorBoundary>
        </>
      )}
      <Toasts />
    </div>
  );
}

function Columns(): ReactElement {
  const loaded = useSessions((state) => state.listing !== null);
  const error = useSessions((state) => state.error);
  const anySessions = useSessions((state) => Boolean(state.listing?.sessions.length));
  const session = useSelectedSession();

  const title = session?.title;
  useEffect(() => {
    document.title = title ? `${showText(title)} – Belay` : "Belay";
  }, [title]);

  if (!loaded && error) return <ErrorState error={error} onRetry={() => void refreshSessions()} />;
  if (!loaded) {
    return (
      <div className={styles.waiting}>
        <Spinner /> Starting Belay’s engine…
      </div>
    );
  }
  return (
    <>
      <div className={styles.columns}>
        {anySessions && <SessionsColumn />}
        {session ? (
          <LazyWorkbench session={session} />
        ) : (
          <ErrorBoundary name="The start screen">
            <Start />
          </ErrorBoundary>
        )}
      </div>
      <StatusBar session={session} />
    </>
  );
}
