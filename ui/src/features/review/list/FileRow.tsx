import { Check, MessageSquare, TriangleAlert } from "lucide-react";
import { memo, useContext, useState, type ReactElement } from "react";
import { belongsToSession, groupOf } from "../../../data";
import type { Change, ChangeKind, LineCounts } from "../../../host";
import { count, formatNumber, PathLabel, Pill } from "../../../shared";
import { parentOf, showPath } from "../../../shared/text";
import { useReview, useSessionReview } from "../state/context";
import { warningsOf, type FileOverview } from "../state/overview";
import { labelOf } from "../wording";
import styles from "./List.module.css";
import { RowMenu } from "./RowMenu";
import type { RowOf } from "./rows";
import { IsBesideContext } from "./sidebarState";

interface Props extends Pick<RowOf<"file">, "change" | "parent"> {
  id: string;
  isActive: boolean;
  selected: boolean;
  /** Once the overview has come. */
  marks: FileOverview | undefined;
  comments: number;
  /** In a past turn: nothing of it is pending any more. */
  isDone: boolean;
}

export const FileRow = memo(function FileRow(props: Props): ReactElement {
  const { change, parent, selected, comments, isDone } = props;
  const { model } = useSessionReview();
  const { path, hunks } = change;
  const warnings = warningsOf(change, props.marks);
  // Its menu looks through the whole list, so only rows that have been pointed at have one.
  const [pointed, setPointed] = useState(false);
  const decided = useReview(({ pending }) => hunks.every(({ id }) => pending.has(id)));
  const seen = useReview((state) => state.seen.has(path));
  const mixed =
    !model.scope &&
    groupOf(change) !== "git" &&
    hunks.some(belongsToSession) &&
    hunks.some(
      ({ ownership, origins }) =>
        ownership !== "own" && !origins.every(({ type }) => type === "turn" || type === "edit"),
    );
  // The engine sorts what it read in the file, and lists after that what it knows of the file's past and place.
  const warning = warnings.find(({ code }) => ["overwrote", "last-copy", "repository"].includes(code)) ?? warnings[0];

  return (
    <div
      id={props.id}
      role="treeitem"
      aria-selected={selected}
      aria-level={parent ? 2 : 1}
      data-active={props.isActive || undefined}
      className={styles.row}
      data-decided={decided || undefined}
      data-loss={change.is_loss || undefined}
      data-seen={seen || undefined}
      onPointerEnter={() => {
        setPointed(true);
        model.loader.prefetch(path);
      }}
    >
      {seen || isDone ? <Check size={12} className={styles.done} /> : <KindLetter kind={change.kind} />}
      {parent === "folder" ? (
        <Name change={change} dim={seen || isDone} />
      ) : (
        <PathLabel path={path} from={change.old_path} dim={seen || isDone} />
      )}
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
      {comments > 0 && (
        <Pill title={count(comments, "open comment")}>
          <MessageSquare size={11} />
          {comments}
        </Pill>
      )}
      <span className={styles.counts} hidden={change.is_loss}>
        {seen ? "Seen" : isDone ? "Decided" : <Counts change={change} lines={props.marks?.file.lines} />}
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

/** Under its folder's row. */
function Name({ change: { path, old_path }, dim }: { change: Change; dim: boolean }): ReactElement {
  const folder = parentOf(path);
  const short = (name: string): string => showPath(parentOf(name) === folder ? name.slice(folder.length) : name);
  const title = old_path ? `${showPath(old_path)} → ${showPath(path)}` : showPath(path);
  return (
    <span className={styles.label} data-dim={dim || undefined} title={title}>
      {short(path)}
      {old_path && <span className={styles.detail}> ← {short(old_path)}</span>}
    </span>
  );
}

function Counts({
  change: { hunks, summary },
  lines,
}: {
  change: Change;
  lines: LineCounts | undefined;
}): ReactElement {
  const isBeside = useContext(IsBesideContext);
  const added = hunks.reduce((sum, hunk) => sum + hunk.new_lines, 0);
  const removed = hunks.reduce((sum, hunk) => sum + hunk.old_lines, 0);
  const title = `${count(added, "line")} added, ${formatNumber(removed)} removed`;
  if (summary) return <span title={title}>{summary}</span>;
  if (lines?.changed) {
    return (
      <span title={`${count(lines.to_read, "line")} to read. ${title}`}>
        {lines.to_read === 0 ? "mechanical" : `${formatNumber(lines.to_read)}${isBeside ? "" : " to read"}`}
      </span>
    );
  }
  return (
    <>
      {added > 0 && <span className={styles.added}>+{formatNumber(added)}</span>}
      {removed > 0 && <span className={styles.deleted}>−{formatNumber(removed)}</span>}
    </>
  );
}
