import type { ReactElement } from "react";
import { navigation } from "../../../data";
import type { MergePreview, Session, Worktree } from "../../../host";
import { Button, Choice, count, WarningCard } from "../../../shared";
import { closeModal } from "../../../shared/modal";
import { showPath, showText } from "../../../shared/text";
import { Patches } from "../Patches";
import { FileList } from "../parts";
import styles from "../Sheet.module.css";
import type { FinishForm } from "./useFinish";

interface Props {
  session: Session;
  worktree: Worktree;
  finish: FinishForm;
}

/** Whether to merge, and what stands in the way. */
export function BranchFields({ session, worktree, finish }: Props): ReactElement {
  const { branch, target } = worktree;
  const { preview, merges, choices, choose } = finish;
  const commits = worktree.commits + Number(finish.commits);
  const into = showText(target ?? "");
  return (
    <>
      {preview && finish.compares && preview.blockers.length > 0 && (
        <Blockers session={session} preview={preview} finish={finish} />
      )}
      {target !== null && commits > 0 && (
        <div role="radiogroup" aria-label="The branch" className={styles.section}>
          <Choice group="branch" checked={choices.merge} onChange={() => choose({ merge: true })}>
            Merge {count(commits, "commit")} into <b>{into}</b>
          </Choice>
          <Choice group="branch" checked={!choices.merge} onChange={() => choose({ merge: false })}>
            Keep {branch === null ? "the work" : <b>{showText(branch)}</b>} unmerged
          </Choice>
        </div>
      )}
      {merges && preview && preview.conflicts.length > 0 && !finish.failure && (
        <WarningCard>
          It will conflict with {into} in {preview.conflicts.slice(0, 5).map(showPath).join(", ")}
          {preview.conflicts.length > 5 && " and more"}. Nothing is merged then, and you can ask the agent to resolve
          it.
        </WarningCard>
      )}
    </>
  );
}

/** The whole diff of the merge. With no earlier commit, the one that the sheet makes is all that lands. */
export function MergeDiff({ worktree, finish: { preview, merges } }: Omit<Props, "session">): ReactElement | null {
  if (!merges || !preview || worktree.commits === 0) return null;
  return (
    <div className={styles.section}>
      <h3 className={styles.heading}>
        {preview.conflicts.length > 0 ? "The branch changes" : `Lands on ${showText(worktree.target ?? "")}`}{" "}
        <span className={styles.note}>{count(preview.patches.length, "file")}</span>
      </h3>
      {preview.patches.length > 0 && <Patches label="Lands" patches={preview.patches} />}
    </div>
  );
}

function Blockers({ session, preview, finish }: Omit<Props, "worktree"> & { preview: MergePreview }): ReactElement {
  const { blockers, token } = preview;
  const first = blockers.find(({ path }) => !path.startsWith("/"));
  function review(): void {
    closeModal();
    if (first) navigation.showFile(session.id, first.path);
  }
  return (
    <div className={styles.section}>
      <div className={styles.heading}>
        <h3 className={styles.heading}>
          In the branch, but not accepted <span className={styles.warning}>Nothing lands until you choose.</span>
        </h3>
        {first && session.status !== "completed" && <Button onClick={review}>Review</Button>}
      </div>
      <FileList label="Not accepted" files={blockers.map(({ path, reason }) => ({ path, note: reason }))} />
      <Choice
        checked={finish.choices.allowed === token}
        onChange={(all) => finish.choose({ allowed: all ? token : null })}
      >
        Let {blockers.length === 1 ? "this file" : "these files"} through as committed
      </Choice>
    </div>
  );
}
