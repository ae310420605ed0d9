import { Plus } from "lucide-react";
import type { ReactElement } from "react";
import { agentInFront } from "../data";
import { MessageBox } from "../features/messages/MessageBox";
import { statusOf } from "../features/sessions/status";
import { useLaunchers } from "../features/terminals/actions";
import type { Session } from "../host";
import { Button, Menu, toMenuItem } from "../shared";
import { Dot } from "../shared/Dot";
import styles from "./App.module.css";

interface Props {
  session: Session;
  /** Brings the terminals back. */
  onReveal: () => void;
  onShowTerminal: () => void;
}

/** The agent, under a review that has the terminals' room. */
export function Dock({ session, onReveal, onShowTerminal }: Props): ReactElement {
  const { tone, hollow, text } = statusOf(session);
  const agent = agentInFront(session);
  const launchers = useLaunchers(session, onReveal);
  return (
    <section aria-label="Agent" className={styles.dock}>
      <span role="status" className={styles.status}>
        <Dot tone={tone} hollow={hollow} />
        <span>{text}</span>
      </span>
      <div className={styles.message}>
        <MessageBox isDocked session={session} terminal={agent} onReveal={onReveal} />
      </div>
      {!agent && session.status !== "completed" && (
        <Menu align="end" trigger={<Button icon={Plus}>Start an agent</Button>} items={launchers.map(toMenuItem)} />
      )}
      <Button
        variant={session.activity === "needs-you" ? "primary" : "default"}
        keys="Ctrl+Shift+X"
        onClick={onShowTerminal}
      >
        Show terminal
      </Button>
    </section>
  );
}
