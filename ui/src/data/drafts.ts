import { useEffect } from "react";
import { create } from "zustand";
import { call, onReconnect, type SessionId } from "../host";
import { coalesce } from "../shared/coalesce";
import { changeOutbox } from "./outbox";

const useDrafts = create<Record<SessionId, string>>(() => ({}));

/** For each session whose stored draft has been asked for, what stores it again. */
const savers = new Map<SessionId, () => Promise<void>>();

/** The message being written. The engine keeps a copy, so that it outlives the window. */
export function useDraft(session: SessionId): string {
  useEffect(() => void saverOf(session), [session]);
  return useDrafts((drafts) => drafts[session] ?? "");
}

export function draftOf(session: SessionId): string {
  return useDrafts.getState()[session] ?? "";
}

export function setDraft(session: SessionId, text: string): void {
  useDrafts.setState({ [session]: text });
  void saverOf(session)();
}

/** Puts text in the box, ahead of whatever is being written there. */
export function prependDraft(session: SessionId, text: string): void {
  setDraft(session, [text, draftOf(session)].filter(Boolean).join("\n\n"));
}

function saverOf(session: SessionId): () => Promise<void> {
  let loaded = false;
  // Nothing is saved before the stored draft has been read, or it would be overwritten unseen.
  async function sync(): Promise<void> {
    if (!loaded) {
      const { text } = await call("get_draft", { session });
      loaded = true;
      if (draftOf(session) === "") return useDrafts.setState({ [session]: text });
      prependDraft(session, text);
    }
    await changeOutbox(session, { type: "save_draft", text: draftOf(session) });
  }
  let save = savers.get(session);
  if (!save) {
    // The text stays in the box, and the next key or reconnection tries again.
    savers.set(session, (save = coalesce(() => sync().catch(() => {}))));
    void save();
  }
  return save;
}

onReconnect(() => savers.forEach((save) => void save()));
