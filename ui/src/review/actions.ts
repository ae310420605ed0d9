import {
  Check,
  CheckCheck,
  ChevronDown,
  ChevronUp,
  Columns2,
  FolderTree,
  ListChecks,
  RefreshCw,
  Undo2,
  X,
} from "lucide-react";
import type { KeyboardEvent } from "react";
import { toastError, type Command } from "../shared";
import { keyName } from "../shared/commands";
import { stepView, viewsOf } from "./file/views";
import { focusReview } from "./focus";
import type { SessionReview } from "./state/context";
import type { ReviewState } from "./state/model";
import { toReview } from "./state/order";

export interface Action extends Command {
  /** Whether holding its key repeats it. Nothing that writes does. */
  repeats?: boolean;
}

export function actionsOf({ model, decisions }: SessionReview, state: ReviewState): Action[] {
  const { cursor, file, groups, review, tab } = state;
  const noChange = !cursor?.hunk;
  const nothing = toReview(groups).length === 0;
  const changeView = (step: 1 | -1): void => {
    const views = file?.diff && viewsOf(file.diff, state.views, file.asText);
    if (views) model.setView(views.kind, stepView(views, step));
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
  const actions: Action[] = [
    { id: "accept", title: "Accept this change", keys: "A", icon: Check, disabled: noChange, run: () => decisions.onCurrent("accept") },
    { id: "revert", title: "Revert this change", keys: "R", icon: X, disabled: noChange, run: () => decisions.onCurrent("revert") },
    { id: "accept-file", title: "Accept this file", keys: "Shift+A", icon: Check, disabled: noChange, run: () => decisions.onOpenFile("accept") },
    { id: "revert-file", title: "Revert this file", keys: "Shift+R", icon: X, disabled: noChange, run: () => decisions.onOpenFile("revert") },
    { id: "accept-all", title: "Accept all", icon: CheckCheck, disabled: nothing, run: () => decisions.onAll("accept") },
    { id: "revert-all", title: "Revert all…", icon: X, disabled: nothing, run: () => decisions.onAll("revert") },
    { id: "undo", title: "Undo", detail: review?.undo ?? undefined, keys: "U", icon: Undo2, disabled: !canUndo(state), run: () => decisions.undo() },
    move("next-change", "Next change", "J", 1, (step) => model.stepChange(step)),
    move("previous-change", "Previous change", "K", -1, (step) => model.stepChange(step)),
    move("next-file", "Next file", "N", 1, (step) => model.stepFile(step)),
    move("previous-file", "Previous file", "P", -1, (step) => model.stepFile(step)),
    { id: "next-view", title: "Next view of this file", keys: "V", icon: Columns2, disabled: !file, run: () => changeView(1) },
    { id: "previous-view", title: "Previous view of this file", keys: "Shift+V", icon: Columns2, disabled: !file, run: () => changeView(-1) },
    { id: "changes", title: "Show what is to review", icon: ListChecks, disabled: tab === "changes", run: () => model.showTab("changes") },
    { id: "files", title: "Show all files", icon: FolderTree, disabled: tab === "files", run: () => model.showTab("files") },
    { id: "refresh", title: "Refresh", detail: "Look at every file again", icon: RefreshCw, run: () => void model.scan().catch(toastError) },
  ];
  return actions.map((action) => ({ ...action, id: `review.${action.id}`, group: "Review" }));
}

export function canUndo({ review, pending }: ReviewState): boolean {
  return Boolean(review?.undo) || pending.size > 0;
}

/** The review's single-letter keys, and the keys that scroll its file. */
export function handleKey(event: KeyboardEvent<HTMLElement>, actions: Action[]): void {
  const { target, currentTarget: pane } = event;
  if (event.defaultPrevented || event.ctrlKey || event.altKey || event.metaKey) return;
  if (!(target instanceof Element) || target.closest("input, textarea, select")) return;

  const keys = `${event.shiftKey ? "Shift+" : ""}${keyName(event.nativeEvent)}`;
  const action = actions.find((each) => each.keys === keys);
  if (action) {
    event.preventDefault();
    // What had the focus may be about to leave the screen.
    focusReview();
    if (!action.disabled && (action.repeats || !event.repeat)) action.run();
    return;
  }

  const scroller = target === pane && mainScroller(pane);
  if (!scroller) return;
  const page = scroller.clientHeight * 0.85;
  const all = scroller.scrollHeight;
  const distances: Record<string, number> = {
    ArrowDown: 60,
    ArrowUp: -60,
    PageDown: page,
    PageUp: -page,
    " ": page,
    "Shift+ ": -page,
    End: all,
    Home: -all,
  };
  if (distances[keys] === undefined) return;
  event.preventDefault();
  scroller.scrollTop += distances[keys];
}

/** Whichever view is open, it scrolls in the lower middle of the pane. */
function mainScroller(pane: Element): Element | undefined {
  const { left, width, top, height } = pane.getBoundingClientRect();
  return document
    .elementsFromPoint(left + width / 2, top + height * 0.8)
    .find((element) => element.scrollHeight > element.clientHeight && getComputedStyle(element).overflowY === "auto");
}
