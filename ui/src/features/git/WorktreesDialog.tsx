import { GitBranch } from "lucide-react";
import { useState, type ReactElement } from "react";
import { refreshSessions, selectSession, useEngineQuery, useHome, useSessions } from "../../data";
import { call, type ListedWorktree, type Worktree } from "../../host";
import { Button, Choice, count, Dialog, ErrorNotice, ErrorWithOutput, Loading, toast, useAction } from "../../shared";
import { closeModal, openModal } from "../../shared/modal";
import { baseName, showFolder, showPath, showText } from "../../shared/text";
import { FileList } from "./parts";
import styles from "./WorktreesDialog.module.css";

export function openWorktrees(): void {
  openModal(<WorktreesDialog />);
}

/** Names a worktree at the moment when its last open session goes, however that came about. */
export function followLeftWorktrees(): () => void {
  return useSessions.subscribe(({ listing }, { listing: before }) => {
    if (!listing || !before) return;
    const left = listing.left_worktrees.find(
      ({ path, session }) =>
        !before.left_worktrees.some((known) => known.path === path && (known.session === null || session !== null)) &&
        // A finish names it in its own report.
        !listing.sessions.some(({ id, finish }) => id === session && finish !== null),
    );
    if (!left) return;
    const text = `The worktree ${showPath(baseName(left.path))} stays, with its branch ${showText(left.branch)}.`;
    toast(text, { label: "Reopen or remove…", run: openWorktrees });
  });
}

function WorktreesDialog(): ReactElement {
  const left = useSessions(({ listing }) => listing?.left_worktrees)?.map(({ path }) => path) ?? [];
  const { value, error, refresh } = useEngineQuery(
    "list_worktrees",
    {},
    {
      version: JSON.stringify(left),
      select: (all) => all.filter(({ worktree }) => left.includes(worktree.path)),
    },
  );
  return (
    <Dialog
      title="Worktrees left"
      description="These have outlived their sessions. Removing one keeps its branch, unless that is merged."
      width={640}
    >
      {error && <ErrorNotice error={error} />}
      {!value && !error && <Loading label="Looking at the worktrees" />}
      {value?.length === 0 && <p className={styles.note}>None is left.</p>}
      <ul className={styles.list}>
        {value?.map((listed) => (
          <Row key={listed.worktree.path} listed={listed} onChange={refresh} />
        ))}
      </ul>
    </Dialog>
  );
}

function Row({ listed, onChange }: { listed: ListedWorktree; onChange: () => void }): ReactElement {
  const { worktree, state, problem } = listed;
  const { path, branch } = worktree;
  const home = useHome();
  const files = [
    ...(state?.uncommitted ?? []).map((path) => ({ path, note: "not committed" })),
    ...(state?.ignored ?? []).map((path) => ({ path, note: "ignored" })),
  ];
  // Consent is to the files that were on show when it was given.
  const [discard, setDiscard] = useState<string[]>([]);
  const discards = files.length > 0 && files.every((file) => discard.includes(file.path));
  const { run, busy, error } = useAction();
  const act = (work: () => Promise<void>): void => run(() => work().finally(onChange));

  async function reopen(): Promise<void> {
    const session = await call("reopen_worktree", { path });
    await refreshSessions();
    selectSession(session.id);
    closeModal();
  }

  async function remove(): Promise<void> {
    const { kept_branch } = await call("remove_worktree", { path, discard, env: null });
    const end = kept_branch === null ? " and its branch." : `. Its branch ${showText(kept_branch)} stays.`;
    toast(`Removed the worktree ${showPath(baseName(path))}${end}`);
  }

  return (
    <li className={styles.row} aria-label={showText(branch)}>
      <div className={styles.head}>
        <GitBranch size={14} />
        <div className={styles.words}>
          <b>{showText(branch)}</b>
          <span className={styles.note} title={showFolder(path, home)}>
            {showPath(baseName(worktree.project))} · {worktree.session === null ? "No session" : "Completed"} ·{" "}
            {state ? describeContents(state) : showText(problem ?? "")}
          </span>
        </div>
        <Button disabled={busy} onClick={() => act(reopen)}>
          Reopen
        </Button>
        <Button
          variant={discards ? "danger" : "default"}
          disabled={busy || (files.length > 0 && !discards)}
          onClick={() => act(remove)}
        >
          Remove
        </Button>
      </div>
      {files.length > 0 && (
        <>
          <FileList label="Only in the worktree" files={files} />
          <Choice checked={discards} onChange={(all) => setDiscard(all ? files.map((file) => file.path) : [])}>
            Delete {files.length === 1 ? "this" : "these"} for good, so that it can be removed
          </Choice>
        </>
      )}
      {error !== undefined && <ErrorWithOutput error={error} />}
    </li>
  );
}

function describeContents({ commits, uncommitted, ignored }: Worktree): string {
  const files = uncommitted.length + ignored.length;
  const parts = [commits > 0 && count(commits, "unmerged commit"), files > 0 && `${count(files, "file")} only here`];
  return parts.filter(Boolean).join(", ") || "No unmerged work";
}
