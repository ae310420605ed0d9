import { ShieldAlert, ShieldCheck, X } from "lucide-react";
import type { ReactElement } from "react";
import { useSavedState } from "../../data";
import type { Session } from "../../host";
import { IconButton } from "../../shared";
import { ItemList, WARNING } from "./ItemList";
import styles from "./Protection.module.css";
import { hasUnseen, markSeen } from "./seen";
import { StoringStatus } from "./StoringStatus";
import { useUnprotected } from "./useUnprotected";

/** Before a session's first turn, what an agent could destroy for good. */
export function ProtectionCard({ session, hasTurns }: { session: Session; hasTurns: boolean }): ReactElement | null {
  return hasTurns || session.status === "completed" ? null : <Card key={session.id} session={session} />;
}

function Card({ session }: { session: Session }): ReactElement | null {
  const { items, protect } = useUnprotected(session);
  const seen = useSavedState((state) => state.seenUnprotected);
  if (!items || !hasUnseen(seen, session.workspace, items)) return null;

  const done = items.every(({ state }) => state === "protected");
  return (
    <section className={styles.card} aria-label="Protection" data-done={done || undefined}>
      <header>
        {done ? <ShieldCheck size={16} /> : <ShieldAlert size={16} />}
        <div>
          <h2>{done ? "These are protected now" : "Some of this folder is not protected"}</h2>
          <p>{done ? "Any change to them can be reverted." : WARNING}</p>
        </div>
        <IconButton icon={X} label="Dismiss" onClick={() => markSeen(session.workspace, items)} />
      </header>
      <ItemList items={items} cap={4} onProtect={protect} />
      <StoringStatus session={session} />
    </section>
  );
}
