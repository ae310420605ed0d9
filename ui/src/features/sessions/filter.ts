import { create } from "zustand";
import { badgeOf } from "../../data";
import type { Session } from "../../host";
import { baseName } from "../../shared/text";
import { isUnread } from "./attention/unread";
import { statusOf } from "./status";

export const FILTER_ID = "session-filter";

export const useFilter = create<{ text: string }>(() => ({ text: "" }));

/** Whether each word is in the session's title, project, branch, status or terminals. */
export function matchesFilter(session: Session, filter: string): boolean {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return true;
  const text = [
    session.title,
    baseName(session.project),
    session.protection.branch,
    session.status === "completed" ? "completed" : statusOf(session).text,
    session.check ? badgeOf(session.check).label : "",
    isUnread(session) ? "unread" : "",
    ...session.terminals.map(({ title }) => title),
  ]
    .join(" ")
    .toLowerCase();
  return words.every((word) => text.includes(word));
}
