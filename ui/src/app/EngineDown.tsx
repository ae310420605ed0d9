import { KeyRound, RefreshCw } from "lucide-react";
import type { ReactElement } from "react";
import type { EngineError } from "../host";
import { reconnect } from "../host/connection";
import { stopEngine } from "../host/desktop";
import { Button, EmptyState, ErrorState, TextWithCode, toastError, useAction } from "../shared";

/** Takes the whole window when no engine can be had. */
export function EngineDown({ error }: { error: EngineError }): ReactElement {
  const { run, busy: stopping } = useAction();
  const retry = (
    <Button size="large" variant={error.code === "version" ? "default" : "primary"} autoFocus onClick={reconnect}>
      Try again
    </Button>
  );
  const restart = (): void => run(() => stopEngine().then(reconnect, toastError));

  if (error.code === "version") {
    return (
      <EmptyState
        icon={RefreshCw}
        title="Another version of Belay is still running"
        actions={
          <>
            {retry}
            <Button size="large" variant="primary" disabled={stopping} onClick={restart}>
              End its terminals and restart
            </Button>
          </>
        }
      >
        {error.message} Restarting it ends every agent and shell that is running in it. Your sessions, their changes and
        your files stay as they are.
      </EmptyState>
    );
  }
  if (error.code === "locked") {
    return (
      <EmptyState icon={KeyRound} title="Belay’s history is locked" actions={retry}>
        <TextWithCode text={`${error.message} ${error.hint}`} />
      </EmptyState>
    );
  }
  return <ErrorState title="Belay’s engine is not running" error={error} actions={retry} />;
}
