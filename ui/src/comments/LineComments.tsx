import { useMemo, type ReactElement } from "react";
import type { ReviewComment, SessionId } from "../engine";
import { useOutbox } from "../outbox/store";
import { CommentCard } from "./CommentCard";
import styles from "./Comments.module.css";

/** A file's comments, by the line that each stands under. Those on removed text are under null. */
export function useFileComments(session: SessionId, path: string): Map<number | null, ReviewComment[]> {
  const comments = useOutbox(session, (outbox) => outbox.comments);
  return useMemo(() => {
    const byLine = new Map<number | null, ReviewComment[]>();
    for (const comment of comments.filter(({ anchor }) => anchor.path === path)) {
      const { line, lines } = comment.anchor;
      const last = line === null || comment.gone ? line : line + lines - 1;
      byLine.set(last, [...(byLine.get(last) ?? []), comment]);
    }
    return byLine;
  }, [comments, path]);
}

export function LineComments({
  session,
  comments,
}: {
  session: SessionId;
  comments?: ReviewComment[];
}): ReactElement | null {
  if (!comments?.length) return null;
  return (
    <div className={styles.atLine}>
      {comments.map((comment) => (
        <CommentCard key={comment.id} session={session} comment={comment} />
      ))}
    </div>
  );
}
