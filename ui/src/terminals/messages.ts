import { create } from "zustand";
import { call, type Terminal } from "../engine";
import { findTerminal, useSessions } from "../sessions/store";

export const useMessages = create<{
  /** The message being written, by session. */
  drafts: Record<string, string>;
  /** Whether a message is on its way, by terminal. */
  waiting: Record<string, boolean>;
}>(() => ({ drafts: {}, waiting: {} }));

export function setDraft(session: string, text: string): void {
  useMessages.setState(({ drafts }) => ({ drafts: { ...drafts, [session]: text } }));
}

export function isBusy({ activity }: Terminal): boolean {
  return activity === "working" || activity === "needs-you";
}

/** Unless the agent says that it is idle, it may be showing a question, which an Enter would answer. */
export function maySubmit({ activity }: Terminal): boolean {
  return activity === "idle";
}

/** Hands the draft over once the agent is not busy. The wait is here, not in the engine, so that it can be cancelled. */
export async function sendDraft(terminal: Terminal): Promise<"sent" | "pasted" | "cancelled"> {
  const { id, session } = terminal;
  const text = useMessages.getState().drafts[session] ?? "";
  setWaiting(id, true);
  try {
    if (!(await whenReady(id))) return "cancelled";
    const submit = maySubmit(findTerminal(id) ?? terminal);
    await call("send_message", { terminal: id, text, submit });
    // Another of the session's tabs may have changed the draft meanwhile.
    if (useMessages.getState().drafts[session] === text) setDraft(session, "");
    return submit ? "sent" : "pasted";
  } finally {
    setWaiting(id, false);
  }
}

export function cancelSending(terminal: string): void {
  setWaiting(terminal, false);
}

function setWaiting(terminal: string, value: boolean): void {
  useMessages.setState(({ waiting }) => ({ waiting: { ...waiting, [terminal]: value } }));
}

/** False if the message was cancelled first. */
function whenReady(id: string): Promise<boolean> {
  return new Promise((resolve) => {
    const subscriptions = [useSessions.subscribe(check), useMessages.subscribe(check)];
    function check(): void {
      const terminal = findTerminal(id);
      const wanted = useMessages.getState().waiting[id] === true;
      if (wanted && terminal && isBusy(terminal)) return;
      subscriptions.forEach((stop) => stop());
      resolve(wanted);
    }
    check();
  });
}
