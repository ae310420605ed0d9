import type { ComponentType } from "react";
import type { Anchor } from "../../data";
import type { SessionId } from "../../host";
import { declareSlots } from "../../shared";

/** What `app` gives this feature from the others. */
export const slots = declareSlots<{
  CheckPill: ComponentType<{ session: SessionId; turn: number }>;
  CommentButton: ComponentType<{ anchor: Anchor }>;
}>();
