import clsx from "clsx";
import { useCallback, type ReactElement } from "react";
import { useShallow } from "zustand/shallow";
import { call, type OsText, type Outbox, type ReviewComment, type SessionId } from "../engine";
import { useOutbox } from "../outbox/store";
import { useAnswer } from "../shared/useAnswer";
import { CommentCard } from "./CommentCard";
import styles from "./Comments.module.css";

/** A file's comments. They go by its name of today, which for a file of the past may be another. */
export function useFileComments(session: SessionId, path: OsText, isPast: boolean): ReviewComment[] {
  const isAnyElsewhere = useOutbox(session, ({ comments }) => comments.some(({ anchor }) => anchor.path !== path));
  const ask = useCallback(
    async () => (isPast && isAnyElsewhere ? (await call("list_versions", { session, path })).at(-1)?.path : undefined),
    [session, path, isPast, isAnyElsewhere],
  );
  const { value: nameNow } = useAnswer(ask);
  return useOutbox(
    session,
    useShallow(({ comments }: Outbox) => comments.filter(({ anchor }) => [path, nameNow].includes(anchor.path ?? ""))),
  );
}

interface Props {
  session: SessionId;
  comments: ReviewComment[];
  /** They stand away from their text. */
  loose?: boolean;
}

export function LineComments({ session, comments, loose }: Props): ReactElement | null {
  if (comments.length === 0) return null;
  return (
    <div className={clsx(styles.atLine, loose && styles.loose)}>
      {comments.map((comment) => (
        <CommentCard key={comment.id} session={session} comment={comment} quoted={loose} />
      ))}
    </div>
  );
}
