import {
  ArrowLeft,
  Check,
  CheckCheck,
  ChevronDown,
  ChevronLeft,
  ChevronRight,
  ChevronUp,
  Columns2,
  Eye,
  FileClock,
  FoldVertical,
  FolderTree,
  History,
  ListChecks,
  MessageSquarePlus,
  Pencil,
  Redo2,
  RefreshCw,
  Search,
  Space,
  TextSelect,
  Undo2,
  UserRound,
  WrapText,
  Wrench,
  X,
} from "lucide-react";
import type { KeyboardEvent } from "react";
import { filesInAll } from "../../data";
import type { Change } from "../../host";
import { disabledCommands, keyName, sayWhyNot, toast, toastError, type Command } from "../../shared";
import { parentOf, showPath } from "../../shared/text";
import { acceptAll } from "./AcceptAll";
import { commentOnCurrent } from "./comments/drafts";
import { isFolded } from "./diff/plan";
import { editCurrent, hasUnsavedEdit } from "./edit/drafts";
import { fileCommands } from "./file/fileCommands";
import { startFinding, toggleWrap } from "./file/lineOptions";
import { currentLine } from "./file/place";
import { scrollByKey } from "./file/scrollByKey";
import { isLinesView, stepView, viewsOf } from "./file/views";
import { focusReview } from "./focus";
import { navigationActions, pastActions, rereadingActions } from "./navigate/actions";
import type { SessionReview } from "./state/context";
import { hasLinesToChoose, selectionAfterKey, selectionOf } from "./state/lineSelection";
import type { ReviewModel } from "./state/model";
import { foldersOf } from "./state/order";
import { toggleSeen } from "./state/seen";
import type { ReviewState, Tab } from "./state/state";
import { currentStop } from "./state/stops";
import type { Timeline } from "./state/timeline";
import { isRepairable, NOT_READ } from "./wording";

export interface Action extends Command {
  /** Whether holding its key repeats it. Nothing that writes does. */
  repeats?: boolean;
}

const NO_FILE = "No file is open. N opens the first in the list.";
const UNCHANGED = "This file has no change to decide.";
const NOT_IN_PAST = "The timeline is not open. T shows it.";

export function actionsOf(review: SessionReview, completed: boolean): Action[] {
  const { model, timeline } = review;
  const { past } = timeline.state;
  const actions = [
    ...(completed ? [] : past ? [...pastActions(review), ...turnActions(review)] : pendingActions(review)),
    ...(completed ? [] : [...sessionActions(review), ...rereadingActions(review)]),
    ...timelineActions(timeline),
    ...(completed && !past ? [] : [...readingActions(past ?? model, timeline), ...navigationActions(review)]),
  ];
  return actions.map((action) => ({ ...action, id: `review.${action.id}` }));
}

function pendingActions(session: SessionReview): Action[] {
  const { model, decisions } = session;
  const { cursor, file, groups, byPath, chosen, views, seen, review } = model.state;
  const { reports } = decisions.store.getState();
  const noChange = { disabled: !cursor?.hunk, whyNot: file ? UNCHANGED : NO_FILE };
  const nothing = filesInAll(groups).length === 0;
  const stop = currentStop(model.state);
  const what = chosen ? "the chosen lines" : stop?.type === "fold" ? "this group" : "this change";
  const change = file && byPath.get(file.path);
  const parent = change ? parentOf(change.path) : "";
  const folder = { detail: parent === "" ? undefined : showPath(parent), disabled: parent === "" };
  const inFolder = (): Change[] => (change && foldersOf(change, groups)[0]?.files) ?? [];
  // Among neighbouring changes, each L goes on to the next.
  const hunk = stop?.hunks[stop.hunks.findIndex(({ id }) => id === chosen?.hunk.id) + 1];
  const chooseLines = (): void => {
    if (!hunk || !stop || !file?.diff) return model.choose(null);
    const { kind, current } = viewsOf(file.diff, views, file);
    if (!isLinesView(current)) model.setView(kind, "unified");
    model.go(cursor);
    const { anchor } = selectionOf(hunk, stop.parts.filter((part) => part.hunk === hunk.id).slice(0, 1));
    model.choose({ hunk, lines: new Set(), anchor, head: anchor });
    focusReview();
  };

  // prettier-ignore
  return [
    { id: "accept", title: `Accept ${what}`, keys: "A", icon: Check, ...noChange, run: () => decisions.onCurrent("accept") },
    { id: "revert", title: `Revert ${what}`, keys: "R", icon: X, ...noChange, run: () => decisions.onCurrent("revert") },
    { id: "lines", title: "Choose lines of this change", keys: "L", icon: TextSelect, disabled: !chosen && (!hunk || !hasLinesToChoose(hunk) || stop?.type === "edit"), whyNot: hunk ? "This change can only be decided whole." : noChange.whyNot, run: chooseLines },
    { id: "accept-file", title: "Accept this file", keys: "Shift+A", icon: Check, ...noChange, run: () => decisions.onOpenFile("accept") },
    { id: "revert-file", title: "Revert this file", keys: "Shift+R", icon: X, ...noChange, run: () => decisions.onOpenFile("revert") },
    { id: "mine", title: "This is mine", detail: "Its changes are your own, not the agent’s", keys: "M", icon: UserRound, disabled: !change, whyNot: noChange.whyNot, run: () => change && decisions.claim(change.path) },
    { id: "seen", title: change && seen.has(change.path) ? "Mark this file as not seen" : "Mark this file as seen", detail: "Until it changes again", keys: "S", icon: Eye, disabled: !change, whyNot: file ? "Only a changed file can be marked as seen." : NO_FILE, run: () => change && toggleSeen(model, change.path) },
    { id: "repair", title: "Repair this file", detail: "Keep the edits, and undo the damage", icon: Wrench, disabled: !change?.warnings.some(isRepairable), run: () => file && decisions.repair(file.path) },
    { id: "accept-folder", title: "Accept this folder", icon: Check, ...folder, run: () => decisions.onFiles("accept", inFolder()) },
    { id: "revert-folder", title: "Revert this folder…", icon: X, ...folder, run: () => decisions.onFiles("revert", inFolder()) },
    { id: "accept-all", title: "Accept all", icon: CheckCheck, disabled: nothing, run: () => void acceptAll(session) },
    { id: "revert-all", title: "Revert all…", icon: X, disabled: nothing, run: () => decisions.revertAll() },
    { id: "accept-committed", title: "Accept what you committed", icon: CheckCheck, disabled: groups.committed.length === 0, run: () => decisions.onFiles("accept", groups.committed, true) },
    { id: "accept-git", title: "Accept git’s changes", icon: CheckCheck, disabled: groups.git.length === 0, run: () => decisions.onFiles("accept", groups.git, true) },
    ...(review?.git_losses ?? []).flatMap(({ turn }): Action[] => [
      { id: `revert-loss-${turn}`, title: `Revert turn ${turn}`, detail: "Bring back what it lost in git", icon: X, run: () => decisions.onTurn("revert", turn) },
      { id: `accept-loss-${turn}`, title: `Accept turn ${turn}`, detail: "Give up the work that it lost in git", icon: Check, run: () => decisions.onTurn("accept", turn) },
    ]),
    { id: "notes", title: "Dismiss the notes", icon: Check, disabled: reports.length === 0, run: () => reports.forEach((report) => decisions.dismiss(report)) },
  ];
}

function turnActions({ decisions, timeline }: SessionReview): Action[] {
  const entry = timeline.entry();
  if (entry?.type !== "turn") return [];
  const { number } = entry.turn;
  // prettier-ignore
  return [
    { id: "accept-turn", title: `Accept turn ${number}`, icon: Check, run: () => decisions.onTurn("accept", number) },
    { id: "revert-turn", title: `Revert turn ${number}`, icon: X, disabled: entry.expired, run: () => decisions.onTurn("revert", number) },
    { id: "restore", title: `Restore to after turn ${number}…`, icon: History, run: () => decisions.restore(number) },
  ];
}

function sessionActions({ model, decisions, timeline }: SessionReview): Action[] {
  const { review } = model.state;
  const tab = timeline.state.past ? null : model.state.tab;
  const last = review?.turns.at(-1);
  const show = (tab: Tab): void => {
    timeline.close();
    model.showTab(tab);
  };
  // prettier-ignore
  return [
    { id: "undo", title: "Undo", detail: review?.undo ?? undefined, keys: "U", icon: Undo2, disabled: !canUndo(model.state), whyNot: "There is nothing to undo.", run: () => decisions.undo() },
    { id: "redo", title: "Redo", detail: review?.redo ?? undefined, keys: "Shift+U", icon: Redo2, disabled: !review?.redo, whyNot: "There is nothing to redo.", run: () => decisions.redo() },
    { id: "last-turn", title: "Open the latest turn", icon: History, disabled: !last, run: () => last && timeline.open({ type: "turn", number: last.number }) },
    { id: "restore-start", title: "Restore to before turn 1…", icon: History, disabled: !last, run: () => decisions.restore(0) },
    { id: "changes", title: "Show what is to review", icon: ListChecks, disabled: tab === "changes", run: () => show("changes") },
    { id: "files", title: "Show all files", icon: FolderTree, disabled: tab === "files", run: () => show("files") },
    { id: "refresh", title: "Refresh", detail: "Look at every file again", icon: RefreshCw, run: () => void model.loader.scan().catch(toastError) },
  ];
}

function timelineActions(timeline: Timeline): Action[] {
  // prettier-ignore
  return [
    { id: "timeline", title: "Timeline", detail: "Turns, outside edits and operations", keys: "T", icon: History, run: () => timeline.showMenu(true) },
    { id: "back", title: "Back from the timeline", keys: "Escape", icon: ArrowLeft, disabled: !timeline.state.past, run: () => timeline.close() },
    { id: "earlier", title: "Earlier in the timeline", keys: "[", icon: ChevronLeft, repeats: true, disabled: !timeline.entry(-1), whyNot: timeline.state.past ? "Nothing came earlier." : NOT_IN_PAST, run: () => timeline.step(-1) },
    { id: "later", title: "Later in the timeline", keys: "]", icon: ChevronRight, repeats: true, disabled: !timeline.entry(1), whyNot: timeline.state.past ? "Nothing came later." : NOT_IN_PAST, run: () => timeline.step(1) },
  ];
}

function readingActions(model: ReviewModel, timeline: Timeline): Action[] {
  const { state } = model;
  const { file } = state;
  const changeView = (step: 1 | -1): void => {
    const views = file?.diff && viewsOf(file.diff, state.views, file);
    if (!views) toast(NOT_READ);
    else if (views.options.length === 1) toast("This file has no other view.");
    else model.setView(views.kind, stepView(views, step));
  };
  const stop = currentStop(state);
  const isClosed = file !== null && model.openingsOf(file.path).isClosed === true;
  const toggleFold = (): void => {
    if (!file || !stop) return;
    const { folds } = model.openingsOf(file.path);
    model.setOpenings(file.path, { folds: { ...folds, [stop.key]: !model.onScreen.open.has(stop.key) } });
    model.go(state.cursor);
  };
  const move = (id: string, title: string, keys: string, step: 1 | -1, run: (step: 1 | -1) => void): Action => ({
    id,
    title,
    keys,
    icon: step > 0 ? ChevronDown : ChevronUp,
    repeats: true,
    run: () => run(step),
  });

  // prettier-ignore
  return [
    move("next-change", "Next change", "J", 1, (step) => model.stepChange(step)),
    move("previous-change", "Previous change", "K", -1, (step) => model.stepChange(step)),
    move("next-file", "Next file", "N", 1, (step) => model.stepFile(step)),
    move("previous-file", "Previous file", "P", -1, (step) => model.stepFile(step)),
    { id: "next-view", title: "Next view of this file", keys: "V", icon: Columns2, disabled: !file, run: () => changeView(1) },
    { id: "previous-view", title: "Previous view of this file", keys: "Shift+V", icon: Columns2, disabled: !file, run: () => changeView(-1) },
    { id: "comment", title: "Comment on this change", keys: "C", icon: MessageSquarePlus, disabled: !file, run: () => commentOnCurrent(model) },
    { id: "find", title: "Find in this file", keys: "Ctrl+F", local: true, icon: Search, disabled: !file, run: () => startFinding(model) },
    { id: "wrap", title: "Wrap long lines, or stop", keys: "W", icon: WrapText, run: toggleWrap },
    { id: "spacing", title: state.ignoreSpacing ? "Show white space changes" : "Ignore white space", keys: "I", icon: Space, run: () => model.toggleSpacing() },
    { id: "edit", title: "Edit this change in place", keys: "E", icon: Pencil, disabled: !file && !hasUnsavedEdit(model.session), run: () => editCurrent(model) },
    { id: "fold", title: "Open or close this fold", keys: "Enter", icon: FoldVertical, disabled: !stop || !isFolded(stop), whyNot: file ? "The current change is not a fold." : NO_FILE, run: toggleFold },
    { id: "close-file", title: isClosed ? "Open this file" : "Close this file to its heading", keys: "X", icon: ChevronRight, disabled: !file, run: () => file && model.setOpenings(file.path, { isClosed: !isClosed }) },
    { id: "history", title: "History of this file", keys: "H", icon: FileClock, disabled: !file || file.path.endsWith("/"), whyNot: file ? "A folder has no history of its own." : NO_FILE, run: () => timeline.showVersions(file?.path ?? null) },
    ...fileCommands(model.session, file?.path, () => currentLine(model)),
  ].map((action) => ({ whyNot: file ? undefined : NO_FILE, ...action }));
}

export function canUndo({ review, pending }: ReviewState): boolean {
  return Boolean(review?.undo) || pending.size > 0;
}

/** The review's single-letter keys, and the keys that scroll its file. */
export function handleKey(event: KeyboardEvent<HTMLElement>, review: SessionReview, completed: boolean): void {
  const { target, currentTarget: pane } = event;
  const finds = (event.ctrlKey || event.metaKey) && !event.shiftKey && keyName(event.nativeEvent) === "F";
  if (event.defaultPrevented || (!finds && (event.ctrlKey || event.altKey || event.metaKey))) return;
  if (!(target instanceof Element) || target.closest("input, textarea, select, [data-typing]")) return;

  // Some layouts need Shift for the slash.
  const keys = finds
    ? "Ctrl+F"
    : event.key === "/"
      ? "/"
      : `${event.shiftKey ? "Shift+" : ""}${keyName(event.nativeEvent)}`;
  const { model, timeline } = review;
  const { chosen } = model.state;
  const next = chosen && target === pane && !timeline.state.past ? selectionAfterKey(chosen, keys) : undefined;
  if (next !== undefined) {
    event.preventDefault();
    return model.choose(next);
  }

  // On a button or a row, it is theirs.
  if (keys === "Enter" && target !== pane) return;
  const action = actionsOf(review, completed).find((each) => each.keys === keys);
  const isUsable = action && !action.disabled;
  const refusal = isUsable || keys === "Escape" ? undefined : refusalOf(keys, review, completed);
  if (isUsable || refusal) {
    event.preventDefault();
    // What had the focus may be about to leave the screen.
    if (action) focusReview();
    if (isUsable && (action.repeats || !event.repeat)) action.run();
    else if (refusal && !event.repeat) sayWhyNot(refusal);
    return;
  }

  const sideways = { ArrowLeft: -60, ArrowRight: 60 }[keys];
  if (sideways && target === pane)
    pane.querySelector("[data-current-file] [data-sideways]")?.scrollBy({ left: sideways });

  if (target === pane && scrollByKey(pane, keys)) event.preventDefault();
}

/** The command that has these keys, and cannot be run now. */
function refusalOf(keys: string, review: SessionReview, completed: boolean): Command | undefined {
  const disabled = disabledCommands(keys);
  // The open view has first claim on a key.
  const own = disabled.find(({ id }) => !id.startsWith("review.")) ?? disabled[0];
  if (own) return own;
  const elsewhere = [
    ...pendingActions(review),
    ...sessionActions(review),
    ...readingActions(review.model, review.timeline),
  ];
  const action = elsewhere.find((each) => each.keys === keys);
  const whyNot = completed
    ? "This session is completed. Reopen it to go on reviewing."
    : review.timeline.state.past
      ? "That cannot be done in the timeline. Escape goes back to what is to review."
      : action?.whyNot;
  return action && { ...action, whyNot };
}
