import { Flag, GitCommitHorizontal } from "lucide-react";
import type { ReactElement } from "react";
import { useSelectedSession } from "../../data";
import type { Session } from "../../host";
import { Button, Keys, Spinner, useCommands } from "../../shared";
import { openModal } from "../../shared/modal";
import { CommitSheet } from "./CommitSheet";
import { openFinish } from "./FinishSheet";

const COMMIT_KEYS = "Ctrl+Shift+S";
const FINISH_KEYS = "Ctrl+Shift+D";

const commit = (session: Session): void => openModal(<CommitSheet session={session} />);

/** For the status bar. It also offers the commands. */
export function GitActions({ session, className }: { session: Session; className?: string }): ReactElement {
  // A completed session's worktree may still be there to tidy up.
  const canFinish = session.status !== "completed" || (session.branch !== null && !session.has_lost_worktree);
  const isFinishing = session.finish?.type === "running";
  useCommands("This session", [
    {
      id: "git.commit",
      title: "Commit the accepted changes",
      icon: GitCommitHorizontal,
      keys: COMMIT_KEYS,
      run: () => commit(session),
    },
    {
      id: "git.finish",
      title: "Finish the session",
      icon: Flag,
      keys: FINISH_KEYS,
      disabled: !canFinish,
      whyNot: "This session is finished already.",
      run: () => openFinish(session),
    },
  ]);
  return (
    <>
      {session.status !== "completed" && session.protection.branch !== null && (
        <button className={className} onClick={() => commit(session)}>
          Commit <Keys keys={COMMIT_KEYS} />
        </button>
      )}
      {(session.status !== "completed" || isFinishing) && (
        <button className={className} onClick={() => openFinish(session)}>
          {isFinishing && <Spinner size={11} />}
          {isFinishing ? "Finishing…" : "Finish"} <Keys keys={FINISH_KEYS} />
        </button>
      )}
    </>
  );
}

/** What comes after a review. */
export function NextSteps(): ReactElement | null {
  const session = useSelectedSession();
  if (!session || session.protection.branch === null) return null;
  return (
    <>
      <Button icon={GitCommitHorizontal} onClick={() => commit(session)}>
        Commit…
      </Button>
      <Button icon={Flag} onClick={() => openFinish(session)}>
        Finish…
      </Button>
    </>
  );
}
