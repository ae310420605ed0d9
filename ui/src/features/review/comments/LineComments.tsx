import clsx from "clsx";
import { useMemo, type ReactElement, type ReactNode } from "react";
import { useEngineQuery, useOpenComments } from "../../../data";
import type { OsText, ReviewComment, SessionId } from "../../../host";
import { CommentCard } from "./CommentCard";
import styles from "./Comments.module.css";
import { commentHome, useDraft } from "./drafts";
import { Slot } from "./Movable";

/** A file's open comments. They go by its name of today, which for a file of the past may be another. */
export function useFileComments(session: SessionId, path: OsText, isPast: boolean): ReviewComment[] {
  const open = useOpenComments(session);
  const isAnyElsewhere = open.some(({ anchor }) => anchor.path !== path);
  const versions = useEngineQuery("list_versions", isPast && isAnyElsewhere ? { session, path } : null).value;
  const nameNow = versions?.at(-1)?.path;
  return useMemo(() => open.filter(({ anchor }) => [path, nameNow].includes(anchor.path ?? "")), [open, path, nameNow]);
}

interface Props {
  session: SessionId;
  comments: ReviewComment[];
  /** They stand away from their text. */
  loose?: boolean;
  /** What else stands under the line. */
  children?: ReactNode;
}

export function LineComments({ session, comments, loose, children }: Props): ReactElement {
  const edited = useDraft(session, (draft) => draft?.comment?.id);
  return (
    <div className={clsx(styles.atLine, loose && styles.loose)}>
      {children}
      {comments.map((comment) =>
        comment.id === edited ? (
          <Slot key={comment.id} home={commentHome(session)} />
        ) : (
          <CommentCard key={comment.id} session={session} comment={comment} quoted={loose} />
        ),
      )}
    </div>
  );
}
