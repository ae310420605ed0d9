import { Check, ChevronDown, ChevronRight, Eye, TextSearch, X } from "lucide-react";
import { useContext, type ComponentProps, type MouseEvent, type ReactElement } from "react";
import { flagLabel } from "../../../data";
import { VerdictButtons } from "../../../formats";
import type { SymbolChange, Verdict } from "../../../host";
import { Button, count, formatNumber, IconButton, TextWithCode } from "../../../shared";
import { Dot } from "../../../shared/Dot";
import { baseName, showPath, showText } from "../../../shared/text";
import { decideGroup } from "../navigate/places";
import { useSessionReview } from "../state/context";
import type { Fold } from "../state/order";
import type { OverviewView } from "../state/overview";
import styles from "./List.module.css";
import type { Row, RowOf } from "./rows";
import { IsBesideContext } from "./sidebarState";

const FOLD_LABELS: Record<Fold, (files: string) => string> = {
  ignored: (files) => `${files} ignored by git`,
  git: (files) => `${files} changed by git`,
  committed: (files) => `Committed: ${files}`,
  outside: (files) => `${files} changed outside turns`,
};

const SIGNS: Record<SymbolChange["change"], string> = {
  added: "+",
  deleted: "−",
  modified: "~",
  moved: "~",
  renamed: "~",
};

interface Props<Of> {
  row: Of;
  id: string;
  isActive: boolean;
  view: OverviewView | undefined;
}

/** Every kind of row but a file's. The list acts on clicks. */
export function RowView({ row, id, isActive, view }: Props<Exclude<Row, { type: "file" }>>): ReactElement {
  const item: ComponentProps<"div"> = {
    id,
    role: "treeitem",
    "aria-level": "level" in row ? row.level : 1,
    className: styles.row,
    ...{ "data-type": row.type, "data-active": isActive || undefined },
  };
  switch (row.type) {
    case "heading":
    case "note":
      return (
        <div className={styles[row.type]} title={showText(row.text)}>
          {showText(row.text)}
        </div>
      );
    case "flag": {
      const { flag } = row;
      return (
        <div {...item} title={`${showPath(flag.path)}:${flag.line}: ${plain(flag.message)}`}>
          <Dot tone={flag.code === "dependency-added" ? "dim" : "accent"} />
          <span className={styles.label}>
            <TextWithCode text={flagLabel(flag)} />
            {row.alike > 1 && <span className={styles.detail}> ×{row.alike}</span>}
          </span>
          <span className={styles.where}>{showPath(baseName(flag.path))}</span>
        </div>
      );
    }
    case "folder": {
      const toRead = row.files.reduce((sum, { path }) => sum + (view?.of(path)?.file.lines.to_read ?? 0), 0);
      return (
        <div {...item} aria-expanded={row.isOpen}>
          <Opener isOpen={row.isOpen} label={showPath(row.folder.slice(0, -1))} />
          {!row.isOpen && <span className={styles.detail}>{view && formatNumber(toRead)}</span>}
        </div>
      );
    }
    case "symbol": {
      const { name, kind, owner, change } = row.symbol;
      return (
        <div {...item} title={showText(`${kind} ${owner ? `${owner}.` : ""}${name}: ${change}`)}>
          <abbr className={styles.kind} data-kind={change}>
            {SIGNS[change]}
          </abbr>
          <code className={styles.label}>{showText(name)}</code>
          <span className={styles.where}>{describeSymbol(row.symbol)}</span>
        </div>
      );
    }
    case "more":
      return <div {...item}>{row.text}</div>;
    case "within":
    case "since":
      return (
        <div {...item}>
          {row.type === "since" ? <Eye size={13} /> : <TextSearch size={13} />} {row.text}
        </div>
      );
    case "match": {
      const { before, matched, after, line, side } = row.match;
      // The match must be in sight, however long its line.
      const lead = before.trimStart();
      return (
        <div {...item} title={showText(lead + matched + after)}>
          <span className={styles.line} data-side={side}>
            {side === "old" && "−"}
            {line}
          </span>
          <code className={styles.label}>
            {showText(lead.length > 14 ? `…${lead.slice(-12)}` : lead)}
            <mark>{showText(matched)}</mark>
            {showText(after)}
          </code>
        </div>
      );
    }
    case "fold":
      return (
        <div {...item} aria-expanded={row.isOpen}>
          <FoldParts row={row} />
        </div>
      );
    case "group":
      return (
        <div {...item}>
          <GroupParts row={row} />
        </div>
      );
  }
}

function plain(text: string): string {
  return showText(text.replaceAll("`", ""));
}

function describeSymbol({ change, from, is_edited }: SymbolChange): string {
  if (change === "renamed" && from) return `was ${showText(from.name)}${is_edited ? ", edited" : ""}`;
  return change === "moved" ? "moved, edited" : "";
}

function Opener({ isOpen, label }: { isOpen: boolean; label: string }): ReactElement {
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <span className={styles.fold}>
      <Chevron size={14} />
      <span className={styles.base}>{label}</span>
    </span>
  );
}

function FoldParts({ row: { fold, files, isOpen } }: { row: RowOf<"fold"> }): ReactElement {
  const { decisions } = useSessionReview();
  // Beside the code there is no room for more words.
  const what = useContext(IsBesideContext) ? undefined : "these";
  const decide = (verdict: Verdict, event: MouseEvent): void => {
    event.stopPropagation();
    decisions.onFiles(verdict, files, verdict === "accept" && fold !== "ignored");
  };
  const button = (verdict: Verdict, label: string): ReactElement => (
    <IconButton icon={verdict === "accept" ? Check : X} label={label} onClick={(event) => decide(verdict, event)} />
  );
  return (
    <>
      <Opener isOpen={isOpen} label={FOLD_LABELS[fold](count(files.length, "file"))} />
      {fold === "committed" && <Button onClick={(event) => decide("accept", event)}>Accept</Button>}
      {isOpen && fold !== "committed" && what && <VerdictButtons what={what} variant="quiet" onDecide={decide} />}
      {isOpen && fold !== "committed" && !what && (
        <span className={styles.verdicts}>
          {button("revert", "Revert these")}
          {button("accept", "Accept these")}
        </span>
      )}
    </>
  );
}

function GroupParts({ row: { group } }: { row: RowOf<"group"> }): ReactElement {
  const review = useSessionReview();
  const lines = group.places.reduce((sum, place) => sum + place.lines, 0);
  const button = (verdict: Verdict): ReactElement => (
    <IconButton
      icon={verdict === "accept" ? Check : X}
      label={`${verdict === "accept" ? "Accept" : "Revert"} this group`}
      keys={verdict === "accept" ? "A" : "R"}
      tabIndex={-1}
      onClick={(event) => {
        event.stopPropagation();
        void decideGroup(review, verdict, group);
      }}
    />
  );
  return (
    <>
      <span className={styles.label} title={`${plain(group.title)} (${count(lines, "line")})`}>
        <TextWithCode text={showText(group.title)} />
      </span>
      <span className={styles.detail}>{formatNumber(lines)}</span>
      <span className={styles.verdicts}>
        {button("revert")}
        {button("accept")}
      </span>
    </>
  );
}
