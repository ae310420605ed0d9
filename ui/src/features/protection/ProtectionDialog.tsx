import { ShieldCheck } from "lucide-react";
import type { ReactElement } from "react";
import { useCurrentSession } from "../../data";
import type { Session } from "../../host";
import { count, Dialog, ErrorNotice, Loading, Notice, WarningCard } from "../../shared";
import { openModal } from "../../shared/modal";
import { ItemList } from "./ItemList";
import styles from "./Protection.module.css";
import { StoringStatus } from "./StoringStatus";
import { useUnprotected } from "./useUnprotected";

export function openProtection(session: Session): void {
  openModal(<ProtectionDialog opened={session} />);
}

function ProtectionDialog({ opened }: { opened: Session }): ReactElement {
  const session = useCurrentSession(opened);
  return (
    <Dialog
      title={`${count(session.protection.files, "file")} protected`}
      description="Any change to a protected file can be reverted."
      width={620}
    >
      <UnprotectedFiles session={session} />
    </Dialog>
  );
}

/** What is not protected in the session's folder, each with a way to protect it. */
export function UnprotectedFiles({ session }: { session: Session }): ReactElement {
  const { items, error, refresh, protect } = useUnprotected(session, { rebuildable: true });
  const { notice } = session.protection;
  return (
    <div className={styles.stack}>
      {notice && <WarningCard>{notice}</WarningCard>}
      <StoringStatus session={session} />
      {error && <ErrorNotice error={error} onRetry={refresh} />}
      {!items && !error && <Loading label="Measuring what is left out" />}
      {items?.some(({ state, reason }) => state !== "protected" && reason !== "rebuildable") ? (
        <WarningCard>
          Belay has no copy of what is over the budget or unreadable. It tells you if that is changed or deleted, but it
          cannot be restored.
        </WarningCard>
      ) : (
        items && (
          <Notice icon={ShieldCheck} boxed>
            Everything that cannot be made again is protected.
          </Notice>
        )
      )}
      {items && items.length > 0 && <ItemList items={items} cap={8} onProtect={protect} />}
      <p className={styles.note}>
        What git ignores is protected too, smallest first, within a budget that Settings can raise. Dependencies, caches
        and build output are not looked into.
      </p>
    </div>
  );
}
