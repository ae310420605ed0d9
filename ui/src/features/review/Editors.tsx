import type { ReactElement } from "react";
import { createPortal } from "react-dom";
import { InlineEditor, keyOfAnchor } from "./comments/CommentEditor";
import { commentHome, useDraft } from "./comments/drafts";
import { editorHome, useEdits } from "./edit/drafts";
import styles from "./edit/Edit.module.css";
import { EditBox } from "./edit/EditBox";
import { useSessionReview } from "./state/context";

/** The comment and the edit that are being written. Each stands at its line, or here while that is not drawn. */
export function Editors(): ReactElement {
  const { session } = useSessionReview().model;
  const draft = useDraft(session, (open) => open);
  const edit = useEdits((edits) => edits[session]);
  const [comments, editor] = [commentHome(session), editorHome(session)];
  return (
    <>
      <div className={styles.dock} data-dock>
        <div ref={editor.attachDock} />
        <div ref={comments.attachDock} />
      </div>
      {draft && createPortal(<InlineEditor key={keyOfAnchor(draft.anchor)} draft={draft} />, comments.element)}
      {edit && createPortal(<EditBox key={edit.id} edit={edit} />, editor.element)}
    </>
  );
}
