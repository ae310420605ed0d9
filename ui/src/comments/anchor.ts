import { showPath, showText, type CommentAnchor, type ReviewComment, type SessionId } from "../engine";

/** What a comment is about. */
export interface Anchor extends CommentAnchor {
  session: SessionId;
}

export function commentOn(anchor: CommentAnchor, comments: ReviewComment[]): ReviewComment | undefined {
  const keys = ["path", "line", "place", "quote"] as const;
  return comments.find((comment) => keys.every((key) => comment.anchor[key] === anchor[key]));
}

/** Such as `src/money.rs, lines 43–44`. */
export function describeAnchor({ path, line, lines, place }: CommentAnchor): string {
  // A reply's place is worded for the agent.
  if (path === null) return showText(place?.replace(/^your/, "The agent’s") ?? "What the agent wrote");
  const span = line !== null && (lines > 1 ? `lines ${line}–${line + lines - 1}` : `line ${line}`);
  return [showPath(path), place ? showText(place) : span].filter(Boolean).join(", ");
}
