import type { OsText, Session } from "../../host";
import { declareSlots } from "../../shared";

/** What `app` gives this feature from the others. */
export const slots = declareSlots<{
  locateFolder: (session: Session) => void;
  newSession: (folder?: OsText) => void;
  openAgents: () => void;
  openCapabilities: () => void;
  openExport: (session: Session) => void;
  openHandOver: (session: Session) => void;
  openSandbox: (session: Session) => void;
  openSettings: () => void;
  openStorage: () => void;
  openWorktrees: () => void;
}>();
