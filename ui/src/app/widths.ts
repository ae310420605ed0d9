import { clamp } from "../shared";

export const RAIL = 41;
export const SESSIONS_MIN = 200;
const SESSIONS_MAX = 420;
export const REVIEW_MIN = 390;
/** The sessions column gives way before the review gets narrower than this. */
const REVIEW_COMFORT = 460;

export interface WidthInputs {
  windowWidth: number;
  fontSize: number;
  sessionsOpen: boolean;
  sessionsWidth: number;
  terminalsShare: number;
  /** Whether the terminals and the review are both showing. */
  both: boolean;
}

export interface Widths {
  /** Whether the sessions column fits beside the others. */
  sessionsFit: boolean;
  /** Null while only its rail shows. */
  sessions: number | null;
  sessionsMax: number;
  terminals: number;
  terminalsMin: number;
  /** What the terminals and the review share. */
  shared: number;
}

export function computeWidths(wishes: WidthInputs): Widths {
  // The font's cells are 0.6 em wide, and may be rounded to whole pixels. The rest is padding and the scroll bar.
  const eightyColumns = Math.ceil(80 * Math.max(0.6 * wishes.fontSize, Math.round(0.6 * wishes.fontSize))) + 24;
  const room = wishes.windowWidth - (wishes.both ? eightyColumns + REVIEW_COMFORT : eightyColumns + RAIL);
  const sessionsFit = room >= SESSIONS_MIN;
  const sessionsMax = Math.min(SESSIONS_MAX, room);
  const sessions = sessionsFit && wishes.sessionsOpen ? clamp(wishes.sessionsWidth, SESSIONS_MIN, sessionsMax) : null;
  const shared = wishes.windowWidth - (sessions ?? RAIL) - 2;
  const terminalsMin = Math.min(eightyColumns, shared - REVIEW_MIN);
  const terminals = clamp(Math.round(shared * wishes.terminalsShare), terminalsMin, shared - REVIEW_MIN);
  return { sessionsFit, sessions, sessionsMax, terminals, terminalsMin, shared };
}
