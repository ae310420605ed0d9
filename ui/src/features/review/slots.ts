import type { ComponentType } from "react";
import type { Session, SessionId } from "../../host";
import { declareSlots } from "../../shared";

/** What `app` gives this feature from the others. */
export const slots = declareSlots<{
  CheckPill: ComponentType<{ session: SessionId; turn: number }>;
  CheckStrip: ComponentType<{ session: Session; turn?: number }>;
  Explanation: ComponentType<{ session: SessionId; turn: number; className?: string }>;
  MissingFolder: ComponentType<{ session: Session }>;
  /** Buttons for when everything has been reviewed. */
  NextSteps: ComponentType;
  ProtectionCard: ComponentType<{ session: Session; hasTurns: boolean }>;
}>();
