import { Sparkles } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useEngineQuery, useHome } from "../../../data";
import { call, type Storage } from "../../../host";
import { Button, Dialog, ErrorNotice, ErrorState, formatBytes, Loading, Spinner, useAction } from "../../../shared";
import { openModal } from "../../../shared/modal";
import { baseName, showFolder, showPath } from "../../../shared/text";
import { HealthChecks } from "./HealthChecks";
import { Retention } from "./Retention";
import styles from "./Storage.module.css";

const FOLDERS_AT_FIRST = 5;

export function openStorage(): void {
  openModal(
    <Dialog
      title="Storage"
      description="The copies that let you take changes back, encrypted on this computer."
      width={620}
    >
      <StorageSections />
    </Dialog>,
  );
}

export function StorageSections(): ReactElement {
  const { value: storage, error, refresh } = useEngineQuery("get_storage", {});
  return (
    <div className={styles.sections}>
      {error ? (
        <ErrorState error={error} title="The store cannot be measured" onRetry={refresh} />
      ) : storage ? (
        <>
          <section aria-label="Use">
            <Total bytes={storage.bytes} onCleaned={refresh} />
            <Folders storage={storage} />
          </section>
          <Retention storage={storage} onSaved={refresh} />
        </>
      ) : (
        <Loading label="Measuring the store" />
      )}
      {(storage ?? error) && <HealthChecks />}
    </div>
  );
}

function Total({ bytes, onCleaned }: { bytes: number; onCleaned: () => void }): ReactElement {
  const { run, busy, error } = useAction();
  const [freed, setFreed] = useState<number>();

  function clean(): void {
    setFreed(undefined);
    run(() => call("collect_garbage", {}).then(setFreed).finally(onCleaned));
  }

  return (
    <>
      <div className={styles.heading}>
        <p className={styles.grow}>
          <b className={styles.total}>{formatBytes(bytes)}</b> <span className={styles.dim}>on disk</span>
        </p>
        <span role="status" className={styles.note}>
          {freed !== undefined && (freed > 0 ? `Freed ${formatBytes(freed)}` : "Nothing to free")}
        </span>
        {busy && <Spinner label="Cleaning up" />}
        <Button icon={Sparkles} title="Expires what is past the limits below, and gives its space back" onClick={clean}>
          Clean up now
        </Button>
      </div>
      {error !== undefined && <ErrorNotice error={error} />}
    </>
  );
}

function Folders({ storage }: { storage: Storage }): ReactElement {
  const home = useHome();
  const [all, setAll] = useState(false);
  const folders = storage.workspaces.toSorted((a, b) => b.bytes - a.bytes);
  const most = folders[0]?.bytes;
  if (most === undefined) return <p className={styles.note}>No folder has anything stored.</p>;
  return (
    <>
      <ul className={styles.box} aria-label="Use per folder">
        {folders.slice(0, all ? undefined : FOLDERS_AT_FIRST).map(({ workspace, bytes }) => (
          <li key={workspace} className={styles.folder}>
            <span className={styles.name} title={showFolder(workspace, home)}>
              <b>{showPath(baseName(workspace))}</b> {showFolder(workspace, home)}
            </span>
            <span className={styles.bar}>
              <i style={{ width: `${(100 * bytes) / most}%` }} />
            </span>
            <span className={styles.size}>{formatBytes(bytes)}</span>
          </li>
        ))}
        {folders.length > FOLDERS_AT_FIRST && (
          <li className={styles.more}>
            <Button variant="quiet" onClick={() => setAll(!all)}>
              {all ? "Show fewer" : `Show ${folders.length - FOLDERS_AT_FIRST} more`}
            </Button>
          </li>
        )}
      </ul>
      <p className={styles.note}>
        These are each folder’s compressed copies and history; the total also has messages and terminals. Old versions
        expire as set below, also after their session is deleted.
      </p>
    </>
  );
}
