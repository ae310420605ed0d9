import { useId, type KeyboardEvent, type ReactElement } from "react";
import { useStore } from "zustand";
import type { OsText, Verdict } from "../../../host";
import { clamp, keyName } from "../../../shared";
import { focusReview } from "../focus";
import { decideGroup, goToGroup, goToSpot, goToToday } from "../navigate/places";
import { useReview, useSessionReview, type SessionReview } from "../state/context";
import type { OverviewView } from "../state/overview";
import type { Tab } from "../state/state";
import { FileRow } from "./FileRow";
import type { Row } from "./rows";
import { RowView } from "./RowView";
import { sidebarOf } from "./sidebarState";
import { VirtualList } from "./VirtualList";

const VERDICTS: Record<string, Verdict> = { A: "accept", R: "revert" };

interface Props {
  label: string;
  tab?: Tab;
  rows: Row[];
  view: OverviewView | undefined;
  /** How many are open, by file. */
  comments: ReadonlyMap<OsText | null, number>;
  /** In a past turn, the files of which something is pending. */
  waiting?: ReadonlySet<OsText>;
}

/** Rows that the arrows walk through. What a row stands for shows as the keyboard reaches it. */
export function RowList({ label, tab, rows, view, comments, waiting }: Props): ReactElement {
  const review = useSessionReview();
  const sidebar = sidebarOf(review.model);
  const active = useStore(sidebar, (state) => state.active);
  const open = useReview(({ cursor }) => cursor?.path);
  const id = useId();
  const at = rows.findIndex(({ key }) => key === active);
  const row = rows[at];

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.ctrlKey || event.altKey || event.metaKey) return;
    const verdict = event.shiftKey ? undefined : VERDICTS[keyName(event.nativeEvent)];
    if (!verdict || row?.type !== "group") return onListKey(event, review, rows);
    event.preventDefault();
    if (!event.repeat) void decideGroup(review, verdict, row.group);
  }
  function pick(row: Row): void {
    // A group keeps the keys, so that A and R decide it.
    if (row.type !== "group") focusReview();
    show(review, row);
    toggle(review, row);
  }

  return (
    <VirtualList
      tab={tab}
      label={label}
      rows={rows}
      keyOf={({ key }) => key}
      follows={[open, active]}
      keyboard={{
        tabIndex: 0,
        "aria-activedescendant": row && `${id}-${at}`,
        onKeyDown,
        ...{ "data-groups": rows.at(-1)?.type === "group" || undefined },
      }}
      onPick={pick}
    >
      {(row, index) =>
        row.type === "file" ? (
          <FileRow
            id={`${id}-${index}`}
            change={row.change}
            parent={row.parent}
            isActive={index === at}
            selected={row.key === open}
            marks={view?.of(row.key)}
            comments={comments.get(row.key) ?? 0}
            isDone={waiting?.has(row.key) === false}
          />
        ) : (
          <RowView row={row} id={`${id}-${index}`} isActive={index === at} view={view} />
        )
      }
    </VirtualList>
  );
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };

/** The keys that the list shares with the filter's field. */
export function onListKey(event: KeyboardEvent, review: SessionReview, rows: Row[]): void {
  const stops = rows.filter(({ type }) => type !== "heading" && type !== "note");
  const { active } = sidebarOf(review.model).getState();
  const at = stops.findIndex(({ key }) => key === active);
  const [row, step] = [stops[Math.max(0, at)], STEPS[event.key]];
  const isInField = event.target instanceof HTMLInputElement;
  if (event.nativeEvent.isComposing) return;

  if (event.key === "Escape") focusReview();
  else if (!row) return;
  else if (step) show(review, stops[at < 0 ? 0 : clamp(at + step, 0, stops.length - 1)] ?? row);
  else if (event.key === "Enter") {
    show(review, row);
    if (!toggle(review, row)) focusReview();
  } else if (!isInField && "isOpen" in row && event.key === (row.isOpen ? "ArrowLeft" : "ArrowRight")) {
    toggle(review, row);
  } else return;
  event.preventDefault();
}

function show(review: SessionReview, row: Row): void {
  const { model } = review;
  const sidebar = sidebarOf(model);
  if (row.type === "heading" || row.type === "note") return;
  sidebar.setState({ active: row.key });
  if (row.type === "file") {
    model.showTab("changes");
    model.open(row.change.path);
  } else if (row.type === "flag") goToSpot(review, row.flag);
  else if (row.type === "group") goToGroup(review, row.group);
  else if (row.type === "match") (sidebar.getState().within === "project" ? goToToday : goToSpot)(review, row.match);
  else if (row.type === "symbol") {
    const { path, line, change } = row.symbol;
    goToSpot(review, { path, line, side: change === "deleted" ? "old" : "new" });
  }
}

/** Says whether the row is one that changes the list itself. */
function toggle({ model, timeline }: SessionReview, row: Row): boolean {
  const sidebar = sidebarOf(model);
  const { within, toggled } = sidebar.getState();
  if (row.type === "fold") model.toggleFold(row.fold);
  else if (row.type === "since") {
    focusReview();
    timeline.open({ type: "since_seen" });
  } else if (row.type === "within")
    sidebar.setState({ within: within === "changes" ? "project" : "changes", active: null });
  else if (row.type === "folder" || row.type === "more") {
    const now = new Set(toggled);
    if (!now.delete(row.key)) now.add(row.key);
    sidebar.setState({ toggled: now });
  } else return false;
  return true;
}
