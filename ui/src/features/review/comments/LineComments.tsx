import clsx from "clsx";
import type { ReactElement } from "react";
import { useEngineQuery, useOutbox } from "../../../data";
import type { OsText, ReviewComment, SessionId } from "../../../host";
import { CommentCard } from "./CommentCard";
import styles from "./Comments.module.css";

/** A file's comments. They go by its name of today, which for a file of the past may be another. */
export function useFileComments(session: SessionId, path: OsText, isPast: boolean): ReviewComment[] {
  const isAnyElsewhere = useOutbox(session, ({ comments }) => comments.some(({ anchor }) => anchor.path !== path));
  const versions = useEngineQuery("list_versions", isPast && isAnyElsewhere ? { session, path } : null).value;
  const nameNow = versions?.at(-1)?.path;
  return useOutbox(session, ({ comments }) =>
    comments.length === 0 ? comments : comments.filter(({ anchor }) => [path, nameNow].includes(anchor.path ?? "")),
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
