import { ArchiveRestore, Folder, FolderOpen, GitBranch, Play } from "lucide-react";
import type { ReactElement } from "react";
import icon from "../../../../assets/icon/icon.svg";
import { useHome, useSessions } from "../../data";
import { Button, Spinner } from "../../shared";
import { baseName, showFolder, showPath } from "../../shared/text";
import { newSession, openFolder, startDemo, useDemo } from "./actions";
import { AgentList } from "./agents/AgentList";
import { slots } from "./slots";
import styles from "./Start.module.css";

export function Start(): ReactElement {
  const recent = useSessions((state) => state.listing?.recent_folders)?.slice(0, 5) ?? [];
  const hasWorktrees = useSessions((state) => Boolean(state.listing?.left_worktrees.length));
  const home = useHome();
  const starting = useDemo((state) => state.starting);
  return (
    <main className={styles.start}>
      <div className={styles.page}>
        <div>
          <div className={styles.name}>
            <img src={icon} alt="" width={48} height={48} />
            <h1>Belay</h1>
          </div>
          <p className={styles.promise}>Run a coding agent, see what it changed, and take back any part of it.</p>
          <div className={styles.actions}>
            <Button size="large" variant="primary" icon={FolderOpen} onClick={() => newSession()}>
              Open a folder
            </Button>
            <Button
              size="large"
              icon={starting ? undefined : Play}
              disabled={starting}
              onClick={() => void startDemo()}
            >
              {starting && <Spinner />}
              Try the demo
            </Button>
          </div>
          <p className={styles.aside}>
            Any folder will do, with or without git. The demo is a scripted agent in a sample project, and needs no
            account or network.
          </p>
          {recent.length > 0 && (
            <section aria-label="Recent folders" className={styles.recent}>
              <h2>Recent folders</h2>
              {recent.map((folder) => (
                <button key={folder} title={showFolder(folder, home)} onClick={() => openFolder(folder)}>
                  <Folder size={14} />
                  <span className={styles.folder}>{showPath(baseName(folder))}</span>
                  <span className={styles.path}>{showFolder(folder, home)}</span>
                </button>
              ))}
              <button onClick={slots.openRemoved}>
                <ArchiveRestore size={14} />
                Recently removed files
              </button>
              {hasWorktrees && (
                <button onClick={slots.openWorktrees}>
                  <GitBranch size={14} />
                  Worktrees left
                </button>
              )}
            </section>
          )}
        </div>
        <AgentList />
      </div>
    </main>
  );
}
