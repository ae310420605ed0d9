import { create } from "zustand";
import type { OsText, SessionId } from "../host";
import { revealColumn } from "./columns";
import { selectSession } from "./sessions";

/** A place in a transcript: a message, or the files that a turn changed. */
export type TranscriptTarget = { message: number } | { turn: number; path: OsText };

export const useTranscripts = create<{
  /** The sessions whose transcript lies over their terminals. */
  open: Record<SessionId, boolean>;
  /** The latest request to show one. It takes the focus there, once. */
  visit: { session: SessionId; target?: TranscriptTarget } | null;
}>(() => ({ open: {}, visit: null }));

export function showTranscript(session: SessionId, target?: TranscriptTarget): void {
  selectSession(session);
  revealColumn("terminals");
  useTranscripts.setState(({ open }) => ({ open: { ...open, [session]: true }, visit: { session, target } }));
}

export function hideTranscript(session: SessionId): void {
  useTranscripts.setState(({ open }) => ({ open: { ...open, [session]: false }, visit: null }));
}
