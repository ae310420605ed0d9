import type { CommentAnchor, ReviewComment } from "../../../host";
import { showPath, showText } from "../../../shared/text";

export function commentOn(anchor: CommentAnchor, comments: ReviewComment[]): ReviewComment | undefined {
  // A place names it whatever its line, which in a past turn is not today's.
  const isSame = ({ path, line, place, quote }: CommentAnchor): boolean =>
    path === anchor.path &&
    place === anchor.place &&
    quote === anchor.quote &&
    (place !== null || line === anchor.line);
  return comments.find((comment) => isSame(comment.anchor));
}

/** Such as `src/money.rs, lines 43–44`. */
export function describeAnchor({ path, line, lines, place }: CommentAnchor): string {
  // A reply's place is worded for the agent.
  if (path === null) return showText(place?.replace(/^your/, "The agent’s") ?? "What the agent wrote");
  const span = line !== null && (lines > 1 ? `lines ${line}–${line + lines - 1}` : `line ${line}`);
  return [showPath(path), place ? showText(place) : span].filter(Boolean).join(", ");
}
