import { ChevronDown, ChevronRight, Eye, TriangleAlert } from "lucide-react";
import { memo, useMemo, useState, type MouseEvent, type ReactElement } from "react";
import { belongsToSession, groupOf } from "../../../data";
import { VerdictButtons } from "../../../formats";
import type { Change, ChangeKind, Verdict } from "../../../host";
import { Button, count, formatNumber, PathLabel, Pill } from "../../../shared";
import { useReview, useSessionReview } from "../state/context";
import { foldOf, listRows, type Fold } from "../state/order";
import { labelOf } from "../wording";
import styles from "./List.module.css";
import { RowMenu } from "./RowMenu";
import { VirtualList } from "./VirtualList";

const FOLD_LABELS: Record<Fold, (files: string) => string> = {
  ignored: (files) => `${files} ignored by git`,
  git: (files) => `${files} changed by git`,
  committed: (files) => `Committed: ${files}`,
  outside: (files) => `${files} changed outside turns`,
};

export function ChangeList(): ReactElement {
  const groups = useReview((state) => state.groups);
  const unfolded = useReview((state) => state.unfolded);
  const selected = useReview(({ cursor }) => cursor?.path);
  const rows = useMemo(() => listRows(groups, unfolded), [groups, unfolded]);
  return (
    <VirtualList
      tab="changes"
      label="Changed files"
      rows={rows}
      keyOf={(row) => (typeof row === "string" ? `/${row}` : row.path)}
      selected={selected}
    >
      {(row) =>
        typeof row === "string" ? (
          <FoldRow fold={row} files={groups[row]} open={unfolded[row] ?? false} />
        ) : (
          <ChangeRow change={row} selected={row.path === selected} />
        )
      }
    </VirtualList>
  );
}

const ChangeRow = memo(function ChangeRow({ change, selected }: { change: Change; selected: boolean }): ReactElement {
  const { model } = useSessionReview();
  const { path, hunks, warnings } = change;
  // Its menu looks through the whole list, so only rows that have been pointed at have one.
  const [pointed, setPointed] = useState(false);
  const decided = useReview(({ pending }) => hunks.every(({ id }) => pending.has(id)));
  const seen = useReview((state) => state.seen.has(path));
  const added = hunks.reduce((sum, hunk) => sum + hunk.new_lines, 0);
  const removed = hunks.reduce((sum, hunk) => sum + hunk.old_lines, 0);
  const mixed =
    !model.scope &&
    groupOf(change) !== "git" &&
    hunks.some(belongsToSession) &&
    hunks.some(({ ownership }) => ownership !== "own");
  // The engine sorts what it read in the file, and lists after that what it knows of the file's past and place.
  const warning = warnings.find(({ code }) => ["overwrote", "last-copy", "repository"].includes(code)) ?? warnings[0];

  return (
    <div
      role="treeitem"
      aria-selected={selected}
      aria-level={model.scope || !foldOf(change) ? 1 : 2}
      className={styles.row}
      data-decided={decided || undefined}
      data-loss={change.is_loss || undefined}
      data-seen={seen || undefined}
      onPointerEnter={() => {
        setPointed(true);
        model.loader.prefetch(path);
      }}
      onClick={() => model.open(path)}
    >
      <KindLetter kind={change.kind} />
      <PathLabel path={path} from={change.old_path} dim={seen} />
      {change.is_loss ? (
        <span className={styles.loss}>
          <TriangleAlert size={12} />
          {change.restorable ? "Repository lost" : "Cannot be restored"}
        </span>
      ) : !change.restorable ? (
        <Pill tone="del">Cannot be restored</Pill>
      ) : warning ? (
        <Pill tone="accent" title={warnings.map(({ message }) => message).join("\n")}>
          {labelOf(warning, change)}
          {warnings.length > 1 && ` +${warnings.length - 1}`}
        </Pill>
      ) : change.committed === "agent" ? (
        <Pill tone="info" title="The agent has committed this file. Reverting it leaves that commit in place.">
          Committed by the agent
        </Pill>
      ) : change.ignored && change.kind === "deleted" ? (
        <Pill title="Git ignores it, so only Belay can bring it back.">Not in git</Pill>
      ) : (
        mixed && <Pill title="Some of its changes were not made in this session’s turns.">Also edited outside</Pill>
      )}
      {seen && (
        <span className={styles.seen}>
          <Eye size={13} /> Seen
        </span>
      )}
      <span className={styles.counts} hidden={change.is_loss}>
        {change.summary ? (
          <span className={styles.summary} title={`${count(added, "line")} added, ${removed} removed`}>
            {change.summary}
          </span>
        ) : (
          <>
            {added > 0 && <span className={styles.added}>+{formatNumber(added)}</span>}
            {removed > 0 && <span className={styles.deleted}>−{formatNumber(removed)}</span>}
          </>
        )}
      </span>
      {!model.scope && (
        <span className={styles.more} onClick={(event) => event.stopPropagation()}>
          {(pointed || selected) && <RowMenu change={change} />}
        </span>
      )}
    </div>
  );
});

export function KindLetter({ kind }: { kind: ChangeKind }): ReactElement {
  return (
    <abbr title={kind} className={styles.kind} data-kind={kind}>
      {kind.charAt(0).toUpperCase()}
    </abbr>
  );
}

function FoldRow({ fold, files, open }: { fold: Fold; files: Change[]; open: boolean }): ReactElement {
  const { model, decisions } = useSessionReview();
  const Chevron = open ? ChevronDown : ChevronRight;
  const decide = (verdict: Verdict, event: MouseEvent): void => {
    event.stopPropagation();
    decisions.onFiles(verdict, files, verdict === "accept" && fold !== "ignored");
  };
  return (
    <div
      role="treeitem"
      aria-expanded={open}
      aria-level={1}
      className={styles.row}
      onClick={() => model.toggleFold(fold)}
    >
      <button className={styles.fold}>
        <Chevron size={14} />
        <span className={styles.base}>{FOLD_LABELS[fold](count(files.length, "file"))}</span>
      </button>
      {fold === "committed" && <Button onClick={(event) => decide("accept", event)}>Accept</Button>}
      {open && fold !== "committed" && <VerdictButtons what="these" variant="quiet" onDecide={decide} />}
    </div>
  );
}
