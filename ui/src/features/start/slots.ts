import type { ComponentType, ReactElement } from "react";
import type { OsText, Project, Session } from "../../host";
import { declareSlots } from "../../shared";

/** What `app` gives this feature from the others. */
export const slots = declareSlots<{
  openRemoved: () => void;
  openWorktrees: () => void;
  ProjectCommands: ComponentType<{ folder: OsText; project: Project; onChange: () => void }>;
  /** `mayStart` may ask the user about unprotected files first, in the dialog `step`. */
  useProtectionStep: () => { step: ReactElement | undefined; mayStart: (session: Session) => Promise<boolean> };
}>();
