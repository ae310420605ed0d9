import { BellRing, MailCheck } from "lucide-react";
import { useEffect, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { allSessions, inListOrder, preloadSession, selectSession, useSavedState, useSessionList } from "../../../data";
import type { Session } from "../../../host";
import { Keys, runCommand, toast, useCommands } from "../../../shared";
import { needsUser } from "./notifications";
import { isUnread, markRead } from "./unread";

const KEYS = "Ctrl+Shift+G";
/** How long the typing must pause before the next session is preloaded. */
const PAUSE_MS = 700;

/** Down the list from the session on show: first to those that wait for an answer, then to the unread. */
function nextUp(unordered: Session[], shown: string): Session | undefined {
  const all = inListOrder(unordered);
  const at = all.findIndex(({ id }) => id === shown);
  const others = [...all.slice(at + 1), ...all.slice(0, Math.max(at, 0))];
  const here = all.slice(at, at + 1);
  return others.find(needsUser) ?? others.find((session) => isUnread(session)) ?? here.find(needsUser);
}

function goToNext(): void {
  const next = nextUp(allSessions(), useSavedState.getState().session);
  if (!next) return toast("No session needs you.");
  flushSync(() => selectSession(next.id));
  markRead(next);
  if (next.activity === "needs-you") runCommand("go.terminal");
}

/** How many sessions wait for the user, and the way to the next. */
export function NextSessionButton({ className }: { className?: string }): ReactElement | null {
  const all = useSessionList();
  const needing = all.filter(needsUser).length;
  const unread = useSavedState(
    (saved) => all.filter((session) => !needsUser(session) && isUnread(session, saved)).length,
  );
  const next = useSavedState((saved) => nextUp(all, saved.session)?.id);
  useEffect(() => void (next && preloadSession(next, PAUSE_MS)), [next]);
  useCommands("Window", [
    { id: "attention.next", title: "Next session that needs you", icon: BellRing, keys: KEYS, run: goToNext },
    {
      id: "attention.read",
      title: "Mark all sessions as read",
      icon: MailCheck,
      disabled: unread === 0,
      run: () => all.forEach(markRead),
    },
  ]);
  if (needing + unread === 0) return null;
  const parts = [needing > 0 && `${needing} ${needing === 1 ? "needs" : "need"} you`, unread > 0 && `${unread} unread`];
  return (
    <button className={className} style={{ color: needing > 0 ? "var(--accent)" : "var(--text)" }} onClick={goToNext}>
      <BellRing size={12} />
      {parts.filter(Boolean).join(", ")} <Keys keys={KEYS} />
    </button>
  );
}
