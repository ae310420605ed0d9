import type { ComponentType } from "react";
import type { Anchor } from "../data";
import { declareSlots } from "../shared";

/** What `app` gives the formats from the features. */
export const slots = declareSlots<{
  CommentButton: ComponentType<{ anchor: Anchor }>;
}>();
