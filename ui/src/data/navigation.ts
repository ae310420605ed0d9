import type { OsText, TimelineRange, SessionId } from "../host";
import { declareSlots } from "../shared";

/** The places that any feature can take the user to. */
export const navigation = declareSlots<{
  /** Opens a file in a session's review. With a line, counted from 1, it shows the text there. */
  showFile: (session: SessionId, path: OsText, line?: number) => void;
  /** Opens a turn, or another stretch of the past, in a session's review. */
  showPast: (session: SessionId, scope: TimelineRange, path?: OsText | null) => void;
  focusReview: () => void;
  focusTerminal: () => void;
}>();
