import { Folder, GitBranch, ShieldAlert, ShieldCheck } from "lucide-react";
import type { ReactElement } from "react";
import { useHome } from "../data";
import { GitActions } from "../features/git/GitActions";
import { openProtection } from "../features/protection/ProtectionDialog";
import { fractionStored } from "../features/protection/StoringStatus";
import { SandboxStatus } from "../features/sandbox/SandboxStatus";
import { NextSessionButton } from "../features/sessions/attention/NextSessionButton";
import { HeldTask } from "../features/start/HeldTask";
import type { Session } from "../host";
import { useConnection } from "../host/connection";
import { count, formatNumber, Keys, Spinner, Tooltip } from "../shared";
import { showFolder, showText } from "../shared/text";
import { openPalette } from "./Palette";
import styles from "./StatusBar.module.css";

export function StatusBar({ session }: { session: Session | undefined }): ReactElement {
  const home = useHome();
  const reconnecting = useConnection((state) => state.connection.status === "reconnecting");
  return (
    <footer className={styles.bar}>
      {session && (
        <>
          <span className={styles.item}>
            <Folder size={12} />
            <span className={styles.text} title={showFolder(session.workspace, home)}>
              {showFolder(session.project, home)}
              {session.branch !== null && " · worktree"}
            </span>
          </span>
          {session.protection.branch !== null && (
            <span className={styles.item}>
              <GitBranch size={12} />
              <span className={styles.text}>{showText(session.protection.branch)}</span>
            </span>
          )}
          {session.status !== "completed" && <Protected session={session} />}
          <SandboxStatus session={session} className={styles.item} />
        </>
      )}
      <span className={styles.gap} />
      {reconnecting && (
        <span role="status" className={styles.item}>
          <Spinner size={11} /> Restarting the engine…
        </span>
      )}
      {session && <HeldTask session={session.id} className={styles.item} />}
      {session && <GitActions session={session} className={styles.item} />}
      <NextSessionButton className={styles.item} />
      <button className={styles.item} onClick={openPalette}>
        Commands <Keys keys="Ctrl+Shift+P" />
      </button>
    </footer>
  );
}

function Protected({ session }: { session: Session }): ReactElement {
  const { files, unprotected, notice, storing } = session.protection;
  const leftOut = unprotected > 0 ? " Click to see what is left out." : "";
  return (
    <Tooltip label={notice ?? `Any change to a protected file can be reverted.${leftOut}`}>
      <button className={styles.item} onClick={() => openProtection(session)}>
        {notice ? <ShieldAlert size={12} color="var(--accent)" /> : <ShieldCheck size={12} color="var(--add)" />}
        {count(files, "file")} protected
        {unprotected > 0 && `, ${formatNumber(unprotected)} left out`}
        {storing && ` · storing, ${Math.floor(100 * fractionStored(storing))}%`}
      </button>
    </Tooltip>
  );
}
