import { useState, type ReactElement } from "react";
import { allSessions, liveAgents, useSessionList, whenStateSaved } from "../data";
import { call, type Terminal } from "../host";
import { useConnection } from "../host/connection";
import { postponeQuit, quit } from "../host/desktop";
import { count, Dialog, toastError, useAction } from "../shared";
import { closeModal, openModal } from "../shared/modal";
import { showText } from "../shared/text";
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
  const { run, busy: stopping } = useAction();
  // The list holds still while they are being stopped.
  const [running] = useState(() => all.flatMap((session) => liveAgents(session).map((agent) => ({ session, agent }))));
  const isOne = running.length === 1;
  const stop = ({ id }: Terminal): Promise<null> => call("stop_terminal", { terminal: id });
  const stopAndQuit = (): void => run(() => Promise.all(all.flatMap(liveAgents).map(stop)).then(leave, toastError));

  return (
    <Dialog
      title={`${count(running.length, "agent")} will keep running`}
      description={`Belay goes on recording ${isOne ? "its" : "their"} changes, for you to review when you come back. No notifications come while the window is closed.`}
      width={500}
      actions={[
        { label: "Cancel", onClick: closeModal },
        {
          label: stopping ? "Stopping…" : `Stop ${isOne ? "it" : "them"} and quit`,
          disabled: stopping,
          onClick: stopAndQuit,
        },
        { label: "Quit", variant: "primary", autoFocus: true, disabled: stopping, onClick: () => void leave() },
      ]}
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
