import type { ReactElement } from "react";
import { changeOutbox, outboxOf, tryChangeOutbox, type Anchor } from "../../../data";
import type { OutboxChange, ReviewComment } from "../../../host";
import { Dialog, ErrorNotice, TextArea, toast, useAction, useUnsavedText, type DialogAction } from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import { commentOn, describeAnchor } from "./anchor";
import styles from "./Comments.module.css";
import { Quote } from "./Quote";

/** Opens the editor for a new comment, or for the one that is there. */
export function startComment(anchor: Anchor): void {
  const comment = commentOn(anchor, outboxOf(anchor.session).comments);
  openModal(<CommentEditor anchor={anchor} comment={comment} onClose={closeModal} />);
}

export async function removeComment(session: string, { id, anchor, text }: ReviewComment): Promise<void> {
  if (!(await tryChangeOutbox(session, { type: "remove_comment", id }))) return;
  toast("Removed the comment", {
    label: "Bring it back",
    run: () => void tryChangeOutbox(session, { type: "add_comment", anchor, text }),
  });
}

interface Props {
  anchor: Anchor;
  comment: ReviewComment | undefined;
  onClose: () => void;
}

export function CommentEditor({ anchor: { session, ...anchor }, comment, onClose }: Props): ReactElement {
  const key = JSON.stringify([session, anchor.path, anchor.place, anchor.quote]);
  const [typed, setText] = useUnsavedText(key);
  const text = typed ?? comment?.text ?? "";
  const { run, error } = useAction();

  function finish(): void {
    setText(undefined);
    onClose();
  }

  function save(): void {
    if (text.trim() === "") return;
    // One that went to the agent while it was being edited becomes a new comment.
    const id = outboxOf(session).comments.find(({ id }) => id === comment?.id)?.id;
    const change: OutboxChange =
      id === undefined ? { type: "add_comment", anchor, text } : { type: "edit_comment", id, text };
    run(() => changeOutbox(session, change).then(finish));
  }

  const actions: DialogAction[] = [
    <span className={styles.status}>Goes with your next message</span>,
    comment && { label: "Remove", variant: "quiet", onClick: () => void removeComment(session, comment).then(finish) },
    { label: "Cancel", onClick: finish },
    {
      label: comment ? "Save" : "Comment",
      variant: "primary",
      keys: "Ctrl+Enter",
      disabled: text.trim() === "",
      onClick: save,
    },
  ];
  return (
    <Dialog
      title={comment ? "Edit the comment" : "Comment"}
      description={describeAnchor(anchor)}
      about={key}
      width={600}
      actions={actions}
      onClose={onClose}
    >
      <div className={styles.editor}>
        <Quote text={anchor.quote} />
        <TextArea
          autoFocus
          aria-label="Comment"
          placeholder="What should the agent know or change?"
          value={text}
          onChange={({ target }) => setText(target.value)}
          onDone={save}
        />
        {error !== undefined && <ErrorNotice error={error} />}
      </div>
    </Dialog>
  );
}
