import { flushSync } from "react-dom";
import { revealColumn, selectSession } from "../../data";
import type { OsText, Outcome, TimelineRange, SessionId } from "../../host";
import { reviewOf } from "./state/context";

/** Opens a file of the workspace in that session's review. With a line, counted from 1, it shows the text there. */
export function showFile(session: SessionId, path: OsText, line?: number): void {
  const { model, timeline } = reviewOf(session);
  flushSync(() => selectSession(session));
  revealColumn("review");
  timeline.close();
  if (model.state.byPath.has(path)) model.showTab("changes");
  model.visit(path);
  if (line !== undefined) model.showLine(line);
}

export function showPast(session: SessionId, scope: TimelineRange, path?: OsText | null): void {
  reviewOf(session).timeline.open(scope, path);
}

/** Shows above the review's list what a decision that was made elsewhere left behind. */
export function showNotes(session: SessionId, outcome: Outcome): void {
  reviewOf(session).decisions.keepNotes(outcome);
}
