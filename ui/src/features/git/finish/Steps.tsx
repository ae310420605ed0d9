import { Check, Circle } from "lucide-react";
import type { ReactElement } from "react";
import type { FinishStep } from "../../../host";
import { Spinner } from "../../../shared";
import styles from "./Steps.module.css";

const LABELS: Record<FinishStep, string> = {
  look: "Look at the branch",
  commit: "Commit, with git’s hooks",
  compare: "Compare the branch with what you accepted",
  merge: "Merge",
  complete: "Complete the session",
  remove: "Remove the worktree",
};

export function canStop(step: FinishStep): boolean {
  return step === "look" || step === "commit" || step === "compare";
}

export function Steps({ steps, step }: { steps: FinishStep[]; step: FinishStep }): ReactElement {
  const now = steps.indexOf(step);
  return (
    <ol aria-label="Progress" className={styles.steps}>
      {steps.map((each, at) => (
        <li key={each} aria-current={at === now ? "step" : undefined}>
          {at < now && <Check size={14} color="var(--add)" role="img" aria-label="Done" />}
          {at === now && <Spinner />}
          {at > now && <Circle size={14} />}
          {LABELS[each]}
        </li>
      ))}
    </ol>
  );
}
