import { Pencil, X } from "lucide-react";
import type { ReactElement } from "react";
import type { ReviewComment, SessionId } from "../../../host";
import { IconButton, Pill } from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import { describeAnchor } from "./anchor";
import { CommentEditor, removeComment } from "./CommentEditor";
import styles from "./Comments.module.css";
import { Quote } from "./Quote";

interface Props {
  session: SessionId;
  comment: ReviewComment;
  /** For a card that stands away from its text. */
  quoted?: boolean;
  afterEdit?: () => void;
}

export function CommentCard({ session, comment, quoted, afterEdit = closeModal }: Props): ReactElement {
  const { anchor, text, gone } = comment;
  const edit = (): void =>
    openModal(<CommentEditor anchor={{ session, ...anchor }} comment={comment} onClose={afterEdit} />);
  const isApart = quoted || gone || anchor.line === null;
  return (
    <div role="note" className={styles.card}>
      <div className={styles.body}>
        {quoted && <b>{describeAnchor(anchor)}</b>}
        {isApart && <Quote text={anchor.quote} />}
        <p>{text}</p>
      </div>
      {gone && <Pill tone="accent">Text has changed</Pill>}
      {!gone && !quoted && <span className={styles.aside}>Goes with your next message</span>}
      <IconButton icon={Pencil} label="Edit the comment" onClick={edit} />
      <IconButton icon={X} label="Remove the comment" onClick={() => void removeComment(session, comment)} />
    </div>
  );
}
