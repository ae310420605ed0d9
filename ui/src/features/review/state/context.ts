import { createContext, useContext } from "react";
import { useStore } from "zustand";
import { allSessions, inListOrder, keptSessions, useKept, useSessions } from "../../../data";
import type { OsText, SessionId } from "../../../host";
import { keepBookmark } from "./bookmark";
import { Decisions } from "./decisions";
import { ReviewModel } from "./model";
import type { OpenFile, ReviewState } from "./state";
import { Timeline } from "./timeline";

export interface SessionReview {
  /** What is pending or, inside a stretch of the past, that. */
  model: ReviewModel;
  decisions: Decisions;
  timeline: Timeline;
  /** Scroll positions are not state, so their changes have to be told. */
  onScroll: () => void;
}

const reviews = new Map<SessionId, SessionReview>();

useSessions.subscribe(({ listing }) => {
  for (const [id, { timeline }] of reviews) {
    if (listing?.sessions.some((session) => session.id === id) ?? true) continue;
    timeline.close();
    reviews.delete(id);
  }
});

/** Long enough for the pane to have taken over. */
const HEAD_START_MS = 2000;

// The engine lists a session's changes while its pane is still being built, or the pointer is on its way.
useKept.subscribe((now, before) => {
  for (const { id } of inListOrder(allSessions())) {
    const isComing =
      id === now.preloaded ? id !== before.preloaded : id === now.recent[0] && !keptSessions(before).includes(id);
    if (isComing) setTimeout(reviewOf(id).model.loader.watch(), HEAD_START_MS);
  }
});

// A review out of sight follows no file, but is ready with the turn that has just ended.
useSessions.subscribe((_, { listing }) => {
  const behind = keptSessions(useKept.getState()).slice(1);
  for (const { id, activity } of inListOrder(allSessions())) {
    if (activity === "working" || !behind.includes(id)) continue;
    if (listing?.sessions.find((old) => old.id === id)?.activity === "working") reviewOf(id).model.loader.catchUp();
  }
});

export function reviewOf(session: SessionId): SessionReview {
  const known = reviews.get(session);
  if (known) return known;
  const model = new ReviewModel(session);
  model.isUnseen = true;
  const review = {
    model,
    decisions: new Decisions(model),
    timeline: new Timeline(model),
    onScroll: keepBookmark(model),
  };
  reviews.set(session, review);
  return review;
}

export const ReviewContext = createContext<SessionReview | null>(null);

export function useSessionReview(): SessionReview {
  const review = useContext(ReviewContext);
  if (!review) throw new Error("This part belongs inside a ReviewPane.");
  return review;
}

/** The current file, or one that is near it. */
export function useFile(path: OsText): OpenFile | undefined {
  const near = useStore(useSessionReview().model.near, (files) => files.get(path));
  return useReview(({ file }) => (file?.path === path ? file : undefined)) ?? near;
}

export function useReview<Part>(select: (state: ReviewState) => Part): Part {
  return useStore(useSessionReview().model.store, select);
}
