import { MessageSquarePlus, MessageSquareText } from "lucide-react";
import type { ReactElement } from "react";
import { useOutbox, type Anchor } from "../../../data";
import { IconButton } from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import { commentOn } from "./anchor";
import { CommentDialog } from "./CommentEditor";
import styles from "./Comments.module.css";
import { ownCommentOn, startComment } from "./drafts";

/** Starts a comment. Where there is one already it shows that, and has `data-commented` for views that hide buttons. */
export function CommentButton({ anchor }: { anchor: Anchor }): ReactElement {
  const text = useOutbox(anchor.session, ({ comments }) => commentOn(anchor, comments)?.text);
  return (
    <IconButton
      icon={text === undefined ? MessageSquarePlus : MessageSquareText}
      label={text === undefined ? "Comment" : `Edit the comment: ${text.slice(0, 200)}`}
      className={styles.button}
      data-commented={text !== undefined || undefined}
      onClick={(event) => {
        event.stopPropagation();
        // A reply has no place in the review.
        if (anchor.path !== null) startComment(anchor);
        else openModal(<CommentDialog anchor={anchor} comment={ownCommentOn(anchor)} onClose={closeModal} />);
      }}
    />
  );
}
