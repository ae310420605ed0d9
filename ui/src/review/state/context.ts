import { createContext, useContext } from "react";
import { useStore } from "zustand";
import type { SessionId } from "../../engine";
import { Decisions } from "./decisions";
import { ReviewModel, type ReviewState } from "./model";

export interface SessionReview {
  model: ReviewModel;
  decisions: Decisions;
}

const reviews = new Map<SessionId, SessionReview>();

export function reviewOf(session: SessionId): SessionReview {
  const known = reviews.get(session);
  if (known) return known;
  const model = new ReviewModel(session);
  const review = { model, decisions: new Decisions(model) };
  reviews.set(session, review);
  return review;
}

export const ReviewContext = createContext<SessionReview | null>(null);

export function useSessionReview(): SessionReview {
  const review = useContext(ReviewContext);
  if (!review) throw new Error("This part belongs inside a ReviewPane.");
  return review;
}

export function useReview<Part>(select: (state: ReviewState) => Part): Part {
  return useStore(useSessionReview().model.store, select);
}
