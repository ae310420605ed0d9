import type { ReactElement } from "react";
import { navigation } from "../../../data";
import type { Landing, Session, Worktree } from "../../../host";
import { Button, Choice, count, WarningCard } from "../../../shared";
import { closeModal } from "../../../shared/modal";
import { showPath, showText } from "../../../shared/text";
import { LandingDiff } from "../LandingDiff";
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
  const { landing, merges, choices, choose } = finish;
  const commits = worktree.commits + Number(finish.commits);
  const into = showText(target ?? "");
  return (
    <>
      {landing && finish.compares && landing.objections.length > 0 && (
        <Objections session={session} landing={landing} finish={finish} />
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
      {merges && landing && landing.conflicts.length > 0 && !finish.failure && (
        <WarningCard>
          It will conflict with {into} in {landing.conflicts.slice(0, 5).map(showPath).join(", ")}
          {landing.conflicts.length > 5 && " and more"}. Nothing is merged then, and you can ask the agent to resolve
          it.
        </WarningCard>
      )}
    </>
  );
}

/** The whole diff of the merge. With no earlier commit, the one that the sheet makes is all that lands. */
export function MergeDiff({ worktree, finish: { landing, merges } }: Omit<Props, "session">): ReactElement | null {
  if (!merges || !landing || worktree.commits === 0) return null;
  return (
    <div className={styles.section}>
      <h3 className={styles.heading}>
        {landing.conflicts.length > 0 ? "The branch changes" : `Lands on ${showText(worktree.target ?? "")}`}{" "}
        <span className={styles.note}>{count(landing.patches.length, "file")}</span>
      </h3>
      {landing.patches.length > 0 && <LandingDiff label="Lands" patches={landing.patches} />}
    </div>
  );
}

function Objections({ session, landing, finish }: Omit<Props, "worktree"> & { landing: Landing }): ReactElement {
  const { objections, token } = landing;
  const first = objections.find(({ path }) => !path.startsWith("/"));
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
      <FileList label="Not accepted" files={objections.map(({ path, reason }) => ({ path, note: reason }))} />
      <Choice
        checked={finish.choices.allowed === token}
        onChange={(all) => finish.choose({ allowed: all ? token : null })}
      >
        Let {objections.length === 1 ? "this file" : "these files"} through as committed
      </Choice>
    </div>
  );
}
