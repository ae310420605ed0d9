import { useState, type ReactElement } from "react";
import { useCurrentSession, useSavedState } from "../../data";
import { call, type Session, type Unprotected } from "../../host";
import { Dialog, useIsMounted } from "../../shared";
import { ItemList, WARNING } from "./ItemList";
import styles from "./Protection.module.css";
import { hasUnseen, markSeen } from "./seen";
import { StoringStatus } from "./StoringStatus";
import { useUnprotected } from "./useUnprotected";

interface Question {
  session: Session;
  known: Unprotected[];
  answer: (goOn: boolean) => void;
}

interface ProtectionStep {
  /** The dialog to show while `mayStart` waits. */
  step: ReactElement | undefined;
  /** Resolves at once if there is nothing new to tell, and with false if the user goes back. */
  mayStart: (session: Session) => Promise<boolean>;
}

/** Asks about unprotected files before a session's agent starts, since afterwards it may be too late. */
export function useProtectionStep(): ProtectionStep {
  const [question, setQuestion] = useState<Question>();
  const mounted = useIsMounted();

  async function mayStart(session: Session): Promise<boolean> {
    const known = await call("list_unprotected", { session: session.id, rebuildable: false });
    if (!mounted.current) return false;
    if (!hasUnseen(useSavedState.getState().seenUnprotected, session.workspace, known)) return true;
    const goOn = await new Promise<boolean>((answer) => setQuestion({ session, known, answer }));
    setQuestion(undefined);
    return goOn;
  }
  return { step: question && <Step {...question} />, mayStart };
}

function Step({ session: created, known, answer }: Question): ReactElement {
  const session = useCurrentSession(created);
  const { items = [], protect } = useUnprotected(session, { known });
  const busy = items.some(({ state }) => state === "busy");
  const done = items.every(({ state }) => state === "protected");
  function start(): void {
    markSeen(session.workspace, items);
    answer(true);
  }
  return (
    <Dialog
      title={done ? "These are protected now" : "Some of this folder is not protected"}
      description={done ? "Any change to them can be reverted." : WARNING}
      width={580}
      onClose={() => answer(false)}
      actions={[
        { label: "Back", onClick: () => answer(false) },
        { label: done ? "Start" : "Start anyway", autoFocus: true, variant: "primary", disabled: busy, onClick: start },
      ]}
    >
      <div className={styles.stack}>
        <ItemList items={items} cap={6} onProtect={protect} />
        <StoringStatus session={session} />
        <p className={styles.note}>
          Protect keeps a copy in Belay’s store, whatever its size. You can also do it later from the status bar, or
          raise the budget in Settings.
        </p>
      </div>
    </Dialog>
  );
}
