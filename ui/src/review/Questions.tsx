import type { ReactElement } from "react";
import { useStore } from "zustand";
import { showPath, type OsText } from "../engine";
import { Button, count, Dialog } from "../shared";
import { Prose } from "../shared/States";
import styles from "./Questions.module.css";
import { useSessionReview } from "./state/context";
import type { Question } from "./state/decisions";
import { withoutFlags } from "./wording";

type Asked<Type> = Extract<Question, { type: Type }>;

export function Questions(): ReactElement | undefined {
  const question = useStore(useSessionReview().decisions.store, ({ questions }) => questions[0]);
  return question && (question.type === "revert" ? <Revert {...question} /> : <Refused {...question} />);
}

function Revert({ plan, working, answer }: Asked<"revert">): ReactElement {
  const description = plan
    ? "Belay cannot tell a file that you saved during a turn from one that the agent wrote, so check this list. You can undo the revert."
    : "It may write over a file that is reverted now, or be confused by it. Your choice holds for the rest of this turn.";
  return (
    <Dialog
      title={plan ? "Revert these files?" : "The agent is still working"}
      description={plan && working ? `${description} The agent is still working.` : description}
      width={500}
      onClose={() => answer(null)}
      actions={
        <>
          <Button size="large" onClick={() => answer(null)}>
            Cancel
          </Button>
          <Button
            size="large"
            variant={working ? "default" : "primary"}
            autoFocus={!working}
            onClick={() => answer("now")}
          >
            {working ? "Revert now" : "Revert"}
          </Button>
          {working && (
            <Button size="large" variant="primary" autoFocus onClick={() => answer("later")}>
              Revert when the turn ends
            </Button>
          )}
        </>
      }
    >
      {plan && (
        <>
          <Paths title="Put back as before" paths={plan.written} />
          <Paths title="Removed" paths={plan.deleted} />
          <Paths title="Left with changes" paths={plan.left} />
        </>
      )}
    </Dialog>
  );
}

function Refused({ error, remedies, answer }: Asked<"refused">): ReactElement {
  const stale = error.code === "stale";
  // With no file to name, the engine names ids, which the window never shows.
  const message = stale && error.paths.length === 0 ? "It has been edited or decided in the meantime." : error.message;
  const others = remedies.includes("others")
    ? "You can include edits that you or other sessions made. Undo brings them back."
    : "";
  return (
    <Dialog
      title={stale ? "Changed since you saw it" : "Other work is in the way"}
      description={<Prose text={`${message} ${withoutFlags(error.hint)} ${others}`} />}
      width={540}
      onClose={() => answer(null)}
      actions={
        <>
          <Button size="large" autoFocus onClick={() => answer(null)}>
            {stale ? "Look again" : "Cancel"}
          </Button>
          {others && (
            <Button size="large" onClick={() => answer("others")}>
              Include others’ edits
            </Button>
          )}
          {remedies.includes("skip_conflicts") && (
            <Button size="large" variant="primary" onClick={() => answer("skip_conflicts")}>
              Go on without {error.paths.length === 1 ? "this file" : "these files"}
            </Button>
          )}
        </>
      }
    >
      {error.paths.length > 0 && <Paths paths={error.paths} />}
    </Dialog>
  );
}

/** Plain text, so that thousands of names cost one element. */
function Paths({ title, paths }: { title?: string; paths: OsText[] }): ReactElement | false {
  return (
    paths.length > 0 && (
      <section className={styles.paths}>
        {title && (
          <h3>
            {title} <span>{count(paths.length, "file")}</span>
          </h3>
        )}
        <pre>{paths.map(showPath).join("\n")}</pre>
      </section>
    )
  );
}
