// Going to what the overview and the searches name.

import { flushSync } from "react-dom";
import { sessionFlags } from "../../../data";
import type { Flag, Group, Place, Verdict } from "../../../host";
import { toast } from "../../../shared";
import { focusReview, PANE_ID } from "../focus";
import { flagKey, groupKey, MORE_FLAGS } from "../list/rows";
import { sidebarOf, type SidebarState } from "../list/sidebarState";
import type { SessionReview } from "../state/context";
import type { ReviewModel } from "../state/model";
import { overviewOf } from "../state/overview";

export type Spot = Pick<Place, "path" | "side"> & { line: number };

/** The model whose files are on screen. */
export function shownModel({ timeline }: SessionReview): ReviewModel {
  return timeline.state.past ?? timeline.live;
}

/** A line of what is on screen or, where the past does not have the file, of today's file. */
export function goToSpot(review: SessionReview, spot: Spot): void {
  const { past } = review.timeline.state;
  const isOld = spot.side === "old";
  if (past && (isOld || past.state.byPath.has(spot.path))) past.reveal(spot);
  else goToToday(review, spot);
}

export function goToToday({ timeline }: SessionReview, spot: Spot): void {
  const { live } = timeline;
  if (timeline.state.past) timeline.close();
  if (spot.side === "old" || live.state.byPath.has(spot.path)) live.showTab("changes");
  live.reveal(spot);
}

export function flagsOf(model: ReviewModel): Flag[] {
  return sessionFlags(overviewOf(model).store.getState().view?.overview.flags ?? [], model.state.groups);
}

function groupsOf(model: ReviewModel): Group[] {
  return overviewOf(model).store.getState().view?.overview.groups ?? [];
}

export function goToGroup(review: SessionReview, { pairs: [example] }: Group): void {
  const place = example && (example.new.lines > 0 ? example.new : example.old);
  if (place) goToSpot(review, { path: place.path, side: place.side, line: place.start });
}

/** The item after or before the active row, and round again. */
function stepFrom(active: string | null, items: unknown[], keyOf: (index: number) => string, step: 1 | -1): number {
  const at = items.findIndex((_, index) => keyOf(index) === active);
  return at < 0 ? (step > 0 ? 0 : items.length - 1) : (at + step + items.length) % items.length;
}

function sayNone(model: ReviewModel, none: string): void {
  const { view, error } = overviewOf(model).store.getState();
  toast(view ? none : error ? `The overview failed. ${error.message}` : "The overview is still being worked out.");
}

export function stepFlag(review: SessionReview, step: 1 | -1): void {
  const model = shownModel(review);
  const [sidebar, flags] = [sidebarOf(model), flagsOf(model)];
  const { active, toggled } = sidebar.getState();
  const index = stepFrom(active, flags, flagKey, step);
  const flag = flags[index];
  if (!flag) return sayNone(model, "Nothing is flagged.");
  sidebar.setState({ active: flagKey(index), filter: "", toggled: new Set(toggled).add(MORE_FLAGS) });
  goToSpot(review, flag);
}

/** Shows a group's example, and gives its row the keys. */
export function stepGroup(review: SessionReview, step: 1 | -1): void {
  const model = shownModel(review);
  const groups = groupsOf(model);
  if (groups.length === 0) return sayNone(model, "Nothing here is mechanical.");
  showGroup(review, stepFrom(sidebarOf(model).getState().active, groups, groupKey, step));
}

function showGroup(review: SessionReview, index: number): void {
  const model = shownModel(review);
  const group = groupsOf(model)[index];
  if (!group) return;
  flushSync(() => {
    sidebarOf(model).setState({ active: groupKey(index), filter: "" });
    goToGroup(review, group);
  });
  groupList()?.focus({ preventScroll: true });
}

function groupList(): HTMLElement | null {
  return document.querySelector(`#${PANE_ID} [data-groups]`);
}

/** A reader who is going through the groups is taken to the next. */
export async function decideGroup(review: SessionReview, verdict: Verdict, group: Group): Promise<void> {
  const model = shownModel(review);
  const sidebar = sidebarOf(model);
  if (sidebar.getState().isDeciding) return toast("The last group is still being decided.");
  const index = groupsOf(model).indexOf(group);
  sidebar.setState({ isDeciding: true });
  try {
    await review.decisions.onGroup(verdict, group);
    await overviewOf(model).reload();
  } finally {
    sidebar.setState({ isDeciding: false });
  }
  if (document.activeElement !== groupList() || sidebar.getState().active !== groupKey(index)) return;
  if (groupsOf(model).length === 0) focusReview();
  else showGroup(review, Math.min(index, groupsOf(model).length - 1));
}

export function focusFilter(review: SessionReview, within: SidebarState["within"]): void {
  const model = shownModel(review);
  flushSync(() => {
    sidebarOf(model).setState({ within });
  });
  const field = document.querySelector<HTMLInputElement>(`#${PANE_ID} [data-filter]`);
  if (!field) return toast("There is nothing here to filter.");
  field.focus();
  field.select();
}
