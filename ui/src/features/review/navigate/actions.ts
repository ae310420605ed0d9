import {
  Braces,
  Check,
  Eye,
  Flag,
  Layers,
  ListFilter,
  MessagesSquare,
  Square,
  TextSearch,
  UserSearch,
  X,
} from "lucide-react";
import { findSession } from "../../../data";
import { sayOutOfSight } from "../../../formats";
import type { Verdict } from "../../../host";
import { toast, type Command } from "../../../shared";
import { currentAnchor } from "../file/anchors";
import { currentLine } from "../file/place";
import { groupKey } from "../list/rows";
import { sidebarOf } from "../list/sidebarState";
import { askSecondOpinion, reviewersOf, stopReviewer } from "../opinion/SecondOpinion";
import type { SessionReview } from "../state/context";
import { overviewOf } from "../state/overview";
import { toggleSeen } from "../state/seen";
import { decidePast } from "../timeline/stillPending";
import { NOT_READ } from "../wording";
import { showBlame } from "./Blame";
import { namesIn, showDefinitions } from "./Definitions";
import { decideGroup, focusFilter, shownModel, stepFlag, stepGroup } from "./places";

/** Finding one's way in a change, pending or past. */
export function navigationActions(review: SessionReview): Command[] {
  const model = shownModel(review);
  const { file } = model.state;
  const blame = (): void => {
    if (!file) return;
    const [line, side] = [currentLine(model) ?? null, file.diff?.new];
    const text = line !== null && side?.type === "text" ? side.text.split("\n", line)[line - 1] : undefined;
    showBlame({ session: model.session, path: file.path, line, text, version: file.diff?.version });
  };
  const define = (): void =>
    showDefinitions(review, namesIn(String(getSelection()) || (currentAnchor(model)?.quote ?? "")));
  const onGroup = (verdict: Verdict): void => {
    const { active } = sidebarOf(model).getState();
    const group = overviewOf(model)
      .store.getState()
      .view?.overview.groups.find((_, at) => groupKey(at) === active);
    if (group) void decideGroup(review, verdict, group);
    else toast("No group is chosen. G goes to the first.");
  };
  // prettier-ignore
  return [
    { id: "filter", title: "Filter the files, or search the changes", keys: "/", icon: ListFilter, run: () => focusFilter(review, "changes") },
    { id: "search", title: "Search the whole project", keys: "Shift+P", icon: TextSearch, run: () => focusFilter(review, "project") },
    { id: "next-flag", title: "Next flag", keys: "F", icon: Flag, run: () => stepFlag(review, 1) },
    { id: "previous-flag", title: "Previous flag", keys: "Shift+F", icon: Flag, run: () => stepFlag(review, -1) },
    { id: "next-group", title: "Next mechanical group", keys: "G", icon: Layers, run: () => stepGroup(review, 1) },
    { id: "previous-group", title: "Previous mechanical group", keys: "Shift+G", icon: Layers, run: () => stepGroup(review, -1) },
    { id: "accept-group", title: "Accept the chosen group", icon: Check, run: () => onGroup("accept") },
    { id: "revert-group", title: "Revert the chosen group", icon: X, run: () => onGroup("revert") },
    { id: "blame", title: "Who wrote this line", detail: "Blame", keys: "B", icon: UserSearch, disabled: !file, whyNot: "No file is open.", run: blame },
    { id: "define", title: "Definition and uses of a name", keys: "D", icon: Braces, run: define },
  ];
}

/** Other readings of what is pending. */
export function rereadingActions({ timeline }: SessionReview): Command[] {
  const { session, state } = timeline.live;
  const [reviewer] = reviewersOf(findSession(session));
  // prettier-ignore
  return [
    { id: "since-seen", title: "Show what changed since I last looked", keys: "Shift+S", icon: Eye, disabled: !state.review?.changed_since_seen.length, whyNot: "No file that you marked as seen has changed since. S marks one.", run: () => timeline.open({ type: "since_seen" }) },
    { id: "opinion", title: "Get a second opinion…", detail: "Another agent reads the change", icon: MessagesSquare, disabled: state.byPath.size === 0, run: () => askSecondOpinion(session) },
    { id: "stop-opinion", title: "Stop the second opinion", icon: Square, disabled: !reviewer, run: () => reviewer && stopReviewer(reviewer) },
  ];
}

/** Decisions on what is still pending of the past on show. */
export function pastActions(review: SessionReview): Command[] {
  const { live } = review.timeline;
  const past = shownModel(review);
  const { cursor, file } = past.state;
  const onChange = (verdict: Verdict): void => {
    if (!cursor?.hunk) return;
    const stop = past.stopInSight();
    if (past.navigator) toast("In this view of the past, Shift+A or Shift+R decides the file. V shows its lines.");
    else if (stop) void decidePast(review, verdict, cursor.path, stop);
    else {
      past.go(cursor);
      sayOutOfSight();
    }
  };
  const onFile = (verdict: Verdict): void =>
    file?.diff ? void decidePast(review, verdict, file.path) : toast(NOT_READ);
  const none = { disabled: !cursor?.hunk, whyNot: "There is no change here to decide." };
  const canMark = past.scope?.type === "since_seen" && file !== null;
  // prettier-ignore
  return [
    { id: "accept", title: "Accept this change", keys: "A", icon: Check, ...none, run: () => onChange("accept") },
    { id: "revert", title: "Revert this change", keys: "R", icon: X, ...none, run: () => onChange("revert") },
    { id: "accept-file", title: "Accept this file’s changes", keys: "Shift+A", icon: Check, ...none, run: () => onFile("accept") },
    { id: "revert-file", title: "Revert this file’s changes", keys: "Shift+R", icon: X, ...none, run: () => onFile("revert") },
    ...(canMark ? [{ id: "seen", title: "Mark this file as seen", keys: "S", icon: Eye, run: () => toggleSeen(live, file.path) }] : []),
  ];
}
