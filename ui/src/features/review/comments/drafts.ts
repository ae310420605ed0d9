import { create } from "zustand";
import { outboxOf, type Anchor } from "../../../data";
import type { ReviewComment, SessionId } from "../../../host";
import { toast } from "../../../shared";
import { currentAnchor } from "../file/anchors";
import type { ReviewModel } from "../state/model";
import { NOT_READ } from "../wording";
import { commentOn } from "./anchor";
import { homes } from "./Movable";

/** The comment that is being written in a review. Its text is kept apart, and outlasts this. */
export interface Draft {
  anchor: Anchor;
  /** The one that it will replace. */
  comment: ReviewComment | undefined;
  /** Until it has taken the keyboard. */
  wantsFocus: boolean;
}

const useDrafts = create<Record<SessionId, Draft | undefined>>(() => ({}));

export const commentHome = homes();

export function useDraft<Part>(session: SessionId, select: (draft: Draft | undefined) => Part): Part {
  return useDrafts((drafts) => select(drafts[session]));
}

/** Opens the editor for a new comment on a file, or for the one that is there. */
export function startComment(anchor: Anchor, comment = ownCommentOn(anchor)): void {
  useDrafts.setState({ [anchor.session]: { anchor, comment, wantsFocus: true } });
}

/** The user's own, while it can still be edited. */
export function ownCommentOn(anchor: Anchor): ReviewComment | undefined {
  return commentOn(
    anchor,
    outboxOf(anchor.session).comments.filter(({ agent }) => agent === null),
  );
}

export function closeDraft(session: SessionId): void {
  useDrafts.setState({ [session]: undefined });
}

export function commentOnCurrent(model: ReviewModel): void {
  const anchor = currentAnchor(model);
  if (anchor) startComment(anchor);
  else toast(NOT_READ);
}
