import { useLayoutEffect, useRef, type KeyboardEvent, type ReactElement } from "react";
import { changeOutbox, outboxOf, tryChangeOutbox, type Anchor } from "../../../data";
import type { OutboxChange, ReviewComment } from "../../../host";
import {
  Button,
  Dialog,
  ErrorNotice,
  TextArea,
  toast,
  useAction,
  useUnsavedText,
  type ButtonProps,
} from "../../../shared";
import { focusReview } from "../focus";
import { describeAnchor } from "./anchor";
import styles from "./Comments.module.css";
import { closeDraft, startComment, type Draft } from "./drafts";
import { Quote } from "./Quote";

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

interface Editor {
  key: string;
  isUnsaved: boolean;
  field: ReactElement;
  actions: (Pick<ButtonProps, "variant" | "keys" | "disabled"> & { label: string; onClick: () => void })[];
}

export function keyOfAnchor({ session, path, place, quote }: Anchor): string {
  return JSON.stringify([session, path, place, quote]);
}

function useEditor({ anchor: whole, comment, onClose }: Props, autoFocus: boolean): Editor {
  const { session, ...anchor } = whole;
  const key = keyOfAnchor(whole);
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

  const field = (
    <>
      <TextArea
        autoFocus={autoFocus}
        aria-label="Comment"
        placeholder="What should the agent know or change?"
        value={text}
        onChange={({ target }) => setText(target.value)}
        onDone={save}
      />
      {error !== undefined && <ErrorNotice error={error} />}
    </>
  );
  const remove = comment && (() => void removeComment(session, comment).then(finish));
  const actions: Editor["actions"] = [
    ...(remove ? [{ label: "Remove", variant: "quiet" as const, onClick: remove }] : []),
    { label: "Cancel", onClick: finish },
    {
      label: comment ? "Save" : "Comment",
      variant: "primary",
      keys: "Ctrl+Enter",
      disabled: text.trim() === "",
      onClick: save,
    },
  ];
  return { key, field, actions, isUnsaved: Boolean(typed?.trim()) && typed !== comment?.text };
}

const STATUS = <span className={styles.status}>Goes with your next message</span>;

/** Under its line or, where that is not drawn, at the foot of the review. */
export function InlineEditor({ draft }: { draft: Draft }): ReactElement {
  const { anchor, comment } = draft;
  const box = useRef<HTMLDivElement>(null);
  const onClose = (): void => {
    if (box.current?.contains(document.activeElement)) focusReview();
    closeDraft(anchor.session);
  };
  const { field, actions, isUnsaved } = useEditor({ anchor, comment, onClose }, false);
  useLayoutEffect(() => {
    if (!draft.wantsFocus) return;
    draft.wantsFocus = false;
    box.current?.querySelector("textarea")?.focus({ preventScroll: true });
    // By then it has come to its row.
    requestAnimationFrame(() => box.current?.scrollIntoView({ block: "nearest" }));
  }, [draft]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
    event.preventDefault();
    onClose();
    if (isUnsaved)
      toast("Your unfinished comment is kept.", { label: "Go on with it", run: () => startComment(anchor, comment) });
  };

  return (
    <div ref={box} role="group" aria-label="Write a comment" className={styles.inline} onKeyDown={onKeyDown}>
      <div className={styles.away}>
        <b>{describeAnchor(anchor)}</b>
        <Quote text={anchor.quote} />
      </div>
      {field}
      <div className={styles.actions}>
        {STATUS}
        {actions.map(({ label, ...button }) => (
          <Button key={label} {...button}>
            {label}
          </Button>
        ))}
      </div>
    </div>
  );
}

/** For a comment that has no place in the review: on a reply, or from the list of what is waiting. */
export function CommentDialog(props: Props): ReactElement {
  const { anchor, comment, onClose } = props;
  const { key, field, actions } = useEditor(props, true);
  return (
    <Dialog
      title={comment ? "Edit the comment" : "Comment"}
      description={describeAnchor(anchor)}
      about={key}
      width={600}
      actions={[STATUS, ...actions]}
      onClose={onClose}
    >
      <div className={styles.editor}>
        <Quote text={anchor.quote} />
        {field}
      </div>
    </Dialog>
  );
}
