import type { ComponentType } from "react";
import type { Outcome, Session, SessionId } from "../../host";
import { declareSlots } from "../../shared";

/** What `app` gives this feature from the others. */
export const slots = declareSlots<{
  LatestCheck: ComponentType<{ session: Session }>;
  /** Shows in the review what a decision left behind. */
  showNotes: (session: SessionId, outcome: Outcome) => void;
}>();
