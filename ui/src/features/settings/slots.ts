import type { ComponentType } from "react";
import type { Session } from "../../host";
import { declareSlots } from "../../shared";

/** What `app` gives this feature from the others. */
export const slots = declareSlots<{
  AgentList: ComponentType;
  /** What is not protected in a session's folder. */
  UnprotectedFiles: ComponentType<{ session: Session }>;
}>();
