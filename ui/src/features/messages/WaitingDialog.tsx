import { X } from "lucide-react";
import type { ReactElement } from "react";
import { tryChangeOutbox, useOutbox } from "../../data";
import type { SessionId } from "../../host";
import { Dialog, IconButton, showKeys } from "../../shared";
import { closeModal, openModal } from "../../shared/modal";
import styles from "./Outbox.module.css";
import { slots } from "./slots";

export const PASTE_KEYS = "Ctrl+Shift+K";

interface Props {
  session: SessionId;
  /** Whether the agent in front is handed these with a prompt that is typed in its terminal. */
  isHooked: boolean;
}

export function WaitingDialog({ session, isHooked }: Props): ReactElement {
  const { comments, notes } = useOutbox(session, (outbox) => outbox);
  const comeBack = (): void => openModal(<WaitingDialog session={session} isHooked={isHooked} />);
  let description = isHooked
    ? "These go to the agent once, whether you write in the box or in its terminal."
    : `These go to the agent once, with a message from the box. If you write in the terminal, ${showKeys(PASTE_KEYS) || "the paste button"} pastes them there.`;
  if (comments.length + notes.length === 0)
    description =
      "Nothing is waiting. Press C in the review to comment on a change. What you revert is noted here too.";
  return (
    <Dialog
      title="With your next message"
      description={description}
      width={640}
      actions={[{ label: "Done", autoFocus: true, onClick: closeModal }]}
    >
      <div className={styles.waiting}>
        {comments.map((comment) => (
          <slots.CommentCard key={comment.id} session={session} comment={comment} quoted afterEdit={comeBack} />
        ))}
        {notes.map(({ id, summary, details }) => (
          <section key={id} className={styles.note}>
            <b>{summary}</b>
            <IconButton
              icon={X}
              label="Don’t tell the agent"
              onClick={() => void tryChangeOutbox(session, { type: "drop_note", id })}
            />
            {details && <pre>{details}</pre>}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
