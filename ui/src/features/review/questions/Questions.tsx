import type { ReactElement } from "react";
import { useStore } from "zustand";
import { Dialog, TextWithCode } from "../../../shared";
import { useSessionReview } from "../state/context";
import type { Asked } from "../state/questions";
import { withoutFlags } from "../wording";
import { ConflictDialog } from "./ConflictDialog";
import { Notes, Paths } from "./Paths";
import { RestoreDialog } from "./RestoreDialog";

export function Questions(): ReactElement | undefined {
  const first = useStore(useSessionReview().decisions.questions.store, ({ waiting }) => waiting[0]);
  switch (first?.question.type) {
    case "revert":
      return <Revert key={first.id} {...first.question} />;
    case "stale":
      return <Stale key={first.id} {...first.question} />;
    case "conflict":
      return <ConflictDialog key={first.id} {...first.question} />;
    case "restore":
      return <RestoreDialog key={first.id} {...first.question} />;
    case undefined:
      return undefined;
  }
}

function Revert({ plan, working, answer }: Asked<"revert">): ReactElement {
  const byTools = new Set(plan?.by_tools);
  const all = plan ? [...plan.written, ...plan.deleted] : [];
  const unsure = all.filter((path) => !byTools.has(path));
  const check =
    unsure.length === 0 && all.length > 0
      ? "The agent’s edit tools made all of these changes."
      : "A file that you saved during a turn can be listed as the agent’s, so check this list. To keep one, cancel and choose “This is mine” on it.";
  const description = plan
    ? `${check} You can undo the revert.`
    : "It may write over a file that is reverted now, or be confused by it. Your choice holds for the rest of this turn.";
  return (
    <Dialog
      title={plan ? "Revert these files?" : "The agent is still working"}
      description={plan && working ? `${description} The agent is still working.` : description}
      width={500}
      onClose={() => answer(null)}
      actions={[
        { label: "Cancel", onClick: () => answer(null) },
        {
          label: working ? "Revert now" : "Revert",
          variant: working ? "default" : "primary",
          autoFocus: !working,
          onClick: () => answer("now"),
        },
        working && {
          label: "Revert when the turn ends",
          variant: "primary",
          autoFocus: true,
          onClick: () => answer("later"),
        },
      ]}
    >
      {plan && (
        <>
          <Notes notes={plan.notes} />
          {unsure.length < all.length && (
            <Paths title="Changed during a turn, but not by an edit tool" paths={unsure} />
          )}
          <Paths title="Put back as before" paths={plan.written} />
          <Paths title="Removed" paths={plan.deleted} />
          <Paths title="Left with changes" paths={plan.left} />
        </>
      )}
    </Dialog>
  );
}

function Stale({ error, canSkip, answer }: Asked<"stale">): ReactElement {
  // With no file to name, the engine names ids, which the window never shows.
  const message = error.paths.length === 0 ? "It has been edited or decided in the meantime." : error.message;
  return (
    <Dialog
      title="Changed since you saw it"
      description={<TextWithCode text={`${message} ${withoutFlags(error.hint)}`} />}
      width={540}
      onClose={() => answer(null)}
      actions={[
        { label: "Look again", autoFocus: true, onClick: () => answer(null) },
        canSkip && {
          label: `Go on without ${error.paths.length === 1 ? "this file" : "these files"}`,
          variant: "primary",
          onClick: () => answer(true),
        },
      ]}
    >
      {error.paths.length > 0 && <Paths paths={error.paths} />}
    </Dialog>
  );
}
