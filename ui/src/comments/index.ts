import type { ReactElement } from "react";

/** What a comment is about. */
export interface Anchor {
  session: string;
  /** Null for a reply or a plan in the transcript. */
  path: string | null;
  /** The first of its lines in the file as it is now, counted from 1. Null for what was removed, or has no line. */
  line: number | null;
  lines: number;
  /** Its place in the format's own terms, such as `row A-0112, column price` or `/scripts/build`. */
  place: string | null;
  quote: string;
}

/** Opens the editor for a comment. */
export function startComment(anchor: Anchor): void {
  void anchor;
}

/** A small icon button that starts a comment, and shows when there is one already. */
export function CommentButton(props: { anchor: Anchor }): ReactElement | null {
  void props;
  return null;
}
