import { X } from "lucide-react";
import type { MouseEvent, ReactElement } from "react";
import type { Origin } from "../../../host";
import { Button, count, IconButton } from "../../../shared";
import { showPath } from "../../../shared/text";
import { commentOnCurrent } from "../comments/drafts";
import { editCurrent, whyNotEditable } from "../edit/drafts";
import { useReview, useSessionReview } from "../state/context";
import type { OpenFile, Pending } from "../state/state";
import { isDecidable, isWalked, planFor } from "../state/stops";
import { useDecider } from "../timeline/stillPending";
import styles from "./Diff.module.css";
import { describeInvisible } from "./lines";
import { Origins } from "./Origins";
import { hasHunk, isFolded, type Stop } from "./plan";
import type { PreparedDiff } from "./PreparedDiff";

const PENDING: Record<Pending, string> = {
  accept: "Accepting…",
  revert: "Reverting…",
  held: "Reverts when the turn ends",
};

/** What must be said of a stop even while it is not the current one: whose it is, or what changed that does not show. */
export function noteOf(
  stop: Stop,
  { sides }: PreparedDiff,
  isPast: boolean,
): { isForeign: boolean; text: string | null } | null {
  const isForeign = !isPast && stop.hunks.some(({ ownership }) => ownership !== "own");
  const [first, ...rest] = stop.parts;
  const invisible = first && !stop.label ? describeInvisible(sides, first) : null;
  const text = invisible && rest.every((part) => describeInvisible(sides, part) === invisible) ? invisible : null;
  return isForeign || text ? { isForeign, text } : null;
}

function originsOf({ hunks }: Stop): Origin[] {
  return [...new Map(hunks.flatMap(({ origins }) => origins).map((each) => [JSON.stringify(each), each])).values()];
}

/** The line above a stop that has something to say. */
export function StopNote({ stop, prepared }: { stop: Stop; prepared: PreparedDiff }): ReactElement {
  const { model } = useSessionReview();
  const note = noteOf(stop, prepared, Boolean(model.scope));
  const edit = stop.label?.type === "fold" ? undefined : stop.label?.edit;
  return (
    <div className={styles.note}>
      {note?.isForeign && <Origins origins={originsOf(stop)} path={prepared.diff.path} />}
      {note?.text && <span className={styles.invisible}>{note.text}</span>}
      {edit && (
        <span className={styles.moved}>
          {stop.type === "edit"
            ? `Edited while moved from ${showPath(edit.old.path)}:${edit.old.start}`
            : `Left out of the move to ${showPath(edit.new.path)}:${edit.new.start}`}
        </span>
      )}
      {!model.scope && !isDecidable(stop) && <span>Review it in that session</span>}
    </div>
  );
}

interface Props {
  file: OpenFile;
  prepared: PreparedDiff;
  stop: Stop;
  /** They float over the lines, or make a bar above a view that has none. */
  form: "floating" | "bar";
  isCurrent: boolean;
}

/** The buttons of the current change. */
export function Controls({ file, prepared, stop, form, isCurrent }: Props): ReactElement {
  const { model } = useSessionReview();
  const { path } = file;
  const decide = useDecider(path, stop);
  const pending = useReview((state) => stop.hunks.map(({ id }) => state.pending.get(id)).find(Boolean));
  const change = useReview(({ byPath }) => byPath.get(path));
  const chosen = useReview(({ chosen }) => (chosen && hasHunk(stop, chosen.hunk.id) ? chosen.lines.size : null));
  const stops = useReview((state) => planFor(file, state)?.stops)?.filter(isWalked) ?? [];
  const position = stops.indexOf(stop) + 1;
  const what = chosen ? ` ${count(chosen, "line")}` : stop.type === "fold" ? " group" : "";
  const on = (run: () => void) => (event: MouseEvent) => {
    event.stopPropagation();
    run();
  };
  const isOfSeveral = (change?.origins.length ?? 0) > 1 && stop.hunks.every(({ ownership }) => ownership === "own");

  return (
    <div className={styles[form]} data-change={isCurrent ? "current" : "other"}>
      {stops.length > 1 && position > 0 && (
        <span className={styles.position}>
          {position} of {stops.length}
        </span>
      )}
      {isOfSeveral && !isFolded(stop) && <Origins origins={originsOf(stop)} path={path} />}
      {form === "bar" && <StopNote stop={stop} prepared={prepared} />}
      {chosen !== null ? (
        <IconButton icon={X} label="Choose no lines" keys="Esc" onClick={on(() => model.choose(null))} />
      ) : (
        !isFolded(stop) &&
        !whyNotEditable(model, file) && (
          <Button keys="E" className={styles.minor} onClick={on(() => editCurrent(model))}>
            Edit
          </Button>
        )
      )}
      {!isFolded(stop) && (
        <Button keys="C" className={styles.minor} onClick={on(() => commentOnCurrent(model))}>
          Comment
        </Button>
      )}
      {!decide ? null : pending ? (
        <span className={styles.position}>{PENDING[pending]}</span>
      ) : (
        <>
          <Button keys="R" disabled={change?.restorable === false || chosen === 0} onClick={on(() => decide("revert"))}>
            Revert{what}
          </Button>
          <Button keys="A" disabled={chosen === 0} onClick={on(() => decide("accept"))}>
            Accept{what}
          </Button>
        </>
      )}
    </div>
  );
}
