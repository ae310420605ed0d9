import { X } from "lucide-react";
import type { MouseEvent, ReactElement } from "react";
import type { Verdict } from "../../../host";
import { Button, count, IconButton, Pill } from "../../../shared";
import { showText } from "../../../shared/text";
import { useReview, useSessionReview } from "../state/context";
import type { Pending } from "../state/state";
import { isOutsideSession, labelOrigins } from "../wording";
import styles from "./Diff.module.css";
import type { HeaderRow } from "./DiffView";
import { scopeOf } from "./lines";
import type { PreparedDiff } from "./PreparedDiff";

const PENDING: Record<Pending, string> = {
  accept: "Accepting…",
  revert: "Reverting…",
  held: "Reverts when the turn ends",
};

export function ChangeHeader({ row, prepared }: { row: HeaderRow; prepared: PreparedDiff }): ReactElement {
  const { change, blocks } = row;
  const { diff, sides } = prepared;
  const { model, decisions, timeline } = useSessionReview();
  const pending = useReview((state) => state.pending.get(change.id));
  const isCurrent = useReview(({ cursor }) => cursor?.hunk === change.id);
  const restorable = useReview(({ byPath }) => byPath.get(diff.path)?.restorable ?? true);
  const chosen = useReview(({ chosen }) => (chosen?.hunk.id === change.id ? chosen.lines.size : null));
  const lines = chosen ? ` ${count(chosen, "line")}` : "";
  const turns = useReview(({ review }) => review?.turns);

  const block = change.kind === "lines" ? blocks[0] : undefined;
  const scope =
    block && (block.new_lines > 0 ? scopeOf(sides.new, block.new_index) : scopeOf(sides.old, block.old_index));
  const notes = blocks.map((each) => prepared.detailsOf(each).invisible);
  const invisible = notes.every((note) => note === notes[0]) ? notes[0] : null;
  const isOrigin = (number: number): boolean => change.origins.some((it) => it.type === "turn" && it.number === number);
  const prompts = turns
    ?.filter(({ number, prompt }) => prompt && isOrigin(number))
    .map(({ number, prompt }) => `Turn ${number}: ${showText(prompt?.slice(0, 300) ?? "")}`);
  const decide = (verdict: Verdict) => (event: MouseEvent) => {
    event.stopPropagation();
    decisions.onChange(verdict, diff.path, change.id);
  };

  return (
    <div className={styles.header} data-change={isCurrent ? "current" : "other"}>
      {diff.hunks.length > 1 && (
        <span className={styles.position}>
          {diff.hunks.indexOf(change) + 1} of {diff.hunks.length}
        </span>
      )}
      <span className={styles.about}>
        {labelOrigins(change.origins).map(({ label, origin }) =>
          origin.type === "turn" && !model.scope ? (
            <button
              key={label}
              className={styles.origin}
              title={[...(prompts ?? []), `Click to open turn ${origin.number}`].join("\n")}
              onClick={() => timeline.open(origin, diff.path)}
            >
              <Pill>{label}</Pill>
            </button>
          ) : (
            <Pill key={label} tone={isOutsideSession(origin) ? "accent" : "dim"}>
              {label}
            </Pill>
          ),
        )}
        {invisible ? (
          <span className={styles.invisible} title={invisible}>
            {invisible}
          </span>
        ) : (
          scope && <span className={styles.scope}>{showText(scope)}</span>
        )}
      </span>
      {model.scope ? null : change.ownership === "other" || pending ? (
        <span className={styles.position}>{pending ? PENDING[pending] : "Review it in that session"}</span>
      ) : (
        <>
          {chosen !== null && (
            <IconButton icon={X} label="Choose no lines" keys="Esc" onClick={() => model.choose(null)} />
          )}
          <Button keys={isCurrent ? "R" : undefined} disabled={!restorable || chosen === 0} onClick={decide("revert")}>
            Revert{lines}
          </Button>
          <Button keys={isCurrent ? "A" : undefined} disabled={chosen === 0} onClick={decide("accept")}>
            Accept{lines}
          </Button>
        </>
      )}
    </div>
  );
}
