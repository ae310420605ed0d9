import { useState, type ReactElement } from "react";
import { whenStateSaved } from "../data/savedState";
import { allSessions, liveAgents, useSessionList } from "../data/sessions";
import { call } from "../host";
import { useConnection } from "../host/connection";
import { postponeQuit, quit } from "../host/desktop";
import { Button, count, Dialog, showText, toastError } from "../shared";
import { closeModal, openModal } from "../shared/modal";
import styles from "./Quit.module.css";

/** Quits, and asks first only if agents are running. */
export function askToQuit(): void {
  const isEngineDown = useConnection.getState().connection.status === "failed";
  if (isEngineDown || allSessions().flatMap(liveAgents).length === 0) return void leave();
  void postponeQuit();
  openModal(<QuitDialog />);
}

function leave(): Promise<void> {
  return whenStateSaved().then(quit);
}

function QuitDialog(): ReactElement {
  const all = useSessionList();
  const [stopping, setStopping] = useState(false);
  // The list holds still while they are being stopped.
  const [running] = useState(() => all.flatMap((session) => liveAgents(session).map((agent) => ({ session, agent }))));
  const isOne = running.length === 1;
  function stopAndQuit(): void {
    setStopping(true);
    Promise.all(all.flatMap(liveAgents).map(({ id }) => call("stop_terminal", { terminal: id })))
      .then(leave, toastError)
      .finally(() => setStopping(false));
  }
  return (
    <Dialog
      title={`${count(running.length, "agent")} will keep running`}
      description={`Belay goes on recording ${isOne ? "its" : "their"} changes, for you to review when you come back. No notifications come while the window is closed.`}
      width={500}
      onClose={closeModal}
      actions={
        <>
          <Button size="large" onClick={closeModal}>
            Cancel
          </Button>
          <Button size="large" disabled={stopping} onClick={stopAndQuit}>
            {stopping ? "Stopping…" : `Stop ${isOne ? "it" : "them"} and quit`}
          </Button>
          <Button size="large" variant="primary" autoFocus disabled={stopping} onClick={() => void leave()}>
            Quit
          </Button>
        </>
      }
    >
      <ul className={styles.agents}>
        {running.map(({ session, agent }) => (
          <li key={agent.id}>
            <span>{showText(session.title)}</span>
            <span className={styles.agent}>{showText(agent.title)}</span>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
