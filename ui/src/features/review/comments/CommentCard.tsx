import { Pencil, X } from "lucide-react";
import type { ReactElement } from "react";
import { tryChangeOutbox } from "../../../data";
import type { ReviewComment, SessionId } from "../../../host";
import { Button, IconButton, Pill, toast } from "../../../shared";
import { openModal } from "../../../shared/modal";
import { showLines, showText } from "../../../shared/text";
import { describeAnchor } from "./anchor";
import { CommentDialog, removeComment } from "./CommentEditor";
import styles from "./Comments.module.css";
import { startComment } from "./drafts";
import { Quote } from "./Quote";

interface Props {
  session: SessionId;
  comment: ReviewComment;
  /** For a card that stands away from its text. */
  quoted?: boolean;
  /** For a card in a dialog, which is edited in one. */
  afterEdit?: () => void;
}

export function CommentCard({ session, comment, quoted, afterEdit }: Props): ReactElement {
  const { id, anchor, text, gone, agent, state, is_held, turn } = comment;
  const edit = (): void =>
    afterEdit
      ? openModal(<CommentDialog anchor={{ session, ...anchor }} comment={comment} onClose={afterEdit} />)
      : startComment({ session, ...anchor }, comment);
  const resolve = async (done: string): Promise<void> => {
    if (!(await tryChangeOutbox(session, { type: "resolve_comment", id }))) return;
    toast(done, { label: "Bring it back", run: () => void tryChangeOutbox(session, { type: "reopen_comment", id }) });
  };
  const isSent = state === "sent" || state === "changed";
  const what = anchor.line === null && anchor.place === null ? "file" : anchor.lines > 1 ? "text" : "line";

  return (
    <div role="note" className={styles.card} data-comment={is_held ? "held" : state}>
      <div className={styles.body}>
        {quoted && <b>{describeAnchor(anchor)}</b>}
        {(quoted || gone || anchor.line === null) && <Quote text={anchor.quote} />}
        <p>
          {(agent !== null || !afterEdit) && <b className={styles.author}>{showText(agent ?? "You")} </b>}
          {showLines(text)}
        </p>
      </div>
      <div className={styles.actions}>
        {isSent ? (
          <>
            <Pill tone={gone ? "add" : "accent"}>
              {turn === null ? "Sent" : `Sent with turn ${turn}`}
              {anchor.quote !== "" && ` · the ${what} has ${gone ? "changed" : "not changed"}`}
            </Pill>
            <Button onClick={() => void resolve("Resolved the comment")}>Resolve</Button>
          </>
        ) : (
          <>
            {gone && <Pill tone="accent">Text has changed</Pill>}
            {is_held ? (
              <Button
                title="It goes with your next message"
                onClick={() => void tryChangeOutbox(session, { type: "send_comment", id })}
              >
                Send to the agent
              </Button>
            ) : (
              !gone && !quoted && <span className={styles.aside}>Goes with your next message</span>
            )}
            {agent === null ? (
              <>
                <IconButton icon={Pencil} label="Edit the comment" onClick={edit} />
                <IconButton icon={X} label="Remove the comment" onClick={() => void removeComment(session, comment)} />
              </>
            ) : (
              <Button onClick={() => void resolve("Dismissed the comment")}>Dismiss</Button>
            )}
          </>
        )}
      </div>
    </div>
  );
}
