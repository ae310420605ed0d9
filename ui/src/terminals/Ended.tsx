import { RotateCcw } from "lucide-react";
import { useState, type ReactElement } from "react";
import { showText, type Session, type Terminal } from "../engine";
import { Button } from "../shared";
import { Dot } from "../shared/Dot";
import { close, startAgain } from "./actions";
import styles from "./Terminals.module.css";

/** How a terminal's program ended, and the way to start it again. */
export function Ended({ terminal, session }: { terminal: Terminal; session: Session }): ReactElement {
  const [starting, setStarting] = useState(false);
  const failed = Boolean(terminal.exit) && session.status === "failed";
  function restart(): void {
    setStarting(true);
    void startAgain(terminal).finally(() => setStarting(false));
  }
  return (
    <div role="status" className={styles.ended}>
      <Dot tone={failed ? "del" : "dim"} hollow={!failed} />
      <span className={styles.text}>
        <b>{showText(terminal.title)}</b> {howItEnded(terminal.exit, session)}
      </span>
      <Button onClick={() => close(terminal)}>Close the tab</Button>
      <Button variant="primary" icon={RotateCcw} disabled={starting} onClick={restart}>
        Start again
      </Button>
    </div>
  );
}

function howItEnded(exit: number | null, { status }: Session): string {
  if (status === "paused" || status === "completed") return `has ended. The session is ${status}.`;
  if (exit === null) return "ended when the engine stopped.";
  if (exit === 127) return "exited with status 127: a command was not found.";
  if (exit > 128 && exit < 160) return `was stopped, with status ${exit}.`;
  return `exited with status ${exit}.`;
}
