// What should have a look before work is accepted or committed.

import type { Flag, FlagCode, ReviewComment, SessionId } from "../host";
import { count } from "../shared";
import { showText } from "../shared/text";
import type { Groups } from "./changes";
import { useEngineQuery } from "./useEngineQuery";

const FLAG_LABELS: Record<FlagCode, string> = {
  "test-skipped": "Test skipped",
  "test-removed": "Test removed",
  "assertion-weakened": "Assertion weakened",
  "check-silenced": "Check silenced",
  "error-swallowed": "Error swallowed",
  stub: "Stub",
  "edit-in-move": "Edit in a move",
  "still-used": "Gone, but still used",
  "dependency-added": "New dependency",
  "package-source": "Package source changed",
};

/** A name in it stands between backticks. */
export function flagLabel({ code, name }: Flag): string {
  if (name && code === "still-used") return `\`${showText(name)}\` is gone, but still used`;
  return name && code === "dependency-added" ? `New dependency \`${showText(name)}\`` : FLAG_LABELS[code];
}

/** Leaves out the flags on work that is not the session's. A use of a name that has gone can be in any file. */
export function sessionFlags(flags: Flag[], { outside, committed }: Groups): Flag[] {
  const apart = new Set([...outside, ...committed].flatMap(({ path, old_path }) => [path, old_path]));
  return flags.filter(({ code, path }) => code === "still-used" || !apart.has(path));
}

/** The comments on files that nobody has resolved. */
export function openComments(comments: ReviewComment[]): ReviewComment[] {
  return comments.filter(({ state, anchor }) => state !== "resolved" && anchor.path !== null);
}

const NONE: ReviewComment[] = [];

export function useOpenComments(session: SessionId): ReviewComment[] {
  return useEngineQuery("list_comments", { session }, { select: openComments }).value ?? NONE;
}

/** "2 flags and 1 comment are still open". */
export function describeConcerns(flags: number, comments: number): string {
  const parts = [flags > 0 && count(flags, "flag"), comments > 0 && count(comments, "comment")];
  return `${parts.filter(Boolean).join(" and ")} ${flags + comments === 1 ? "is" : "are"} still open`;
}
