import type { ComponentType } from "react";
import type { Launch } from "../../host";
import { declareSlots } from "../../shared";

/** What `app` gives this feature from the others. */
export const slots = declareSlots<{
  openModelSetup: (onSaved: () => void) => void;
  /** Asks which agent to start, with what prompt and arguments. */
  StartAgent: ComponentType<{ onStart: (launch: Launch) => Promise<void> }>;
}>();
