import type { ReactElement } from "react";
import type { CommitDraft } from "../../host";
import { Choice, count } from "../../shared";
import layout from "../../shared/Form.module.css";
import { showPath } from "../../shared/text";
import { Patches } from "./Patches";
import { FileList } from "./parts";
import styles from "./Sheet.module.css";
import type { CommitForm } from "./useCommit";

/** The message, what stays out with the choices that it needs, and what goes in. */
export function CommitFields({ form, draft }: { form: CommitForm; draft: CommitDraft }): ReactElement {
  const hasFiles = draft.files.length > 0;
  return (
    <>
      {hasFiles && (
        <div className={styles.section}>
          <label htmlFor="commit-message" className={styles.heading}>
            Message
          </label>
          <textarea
            autoFocus
            id="commit-message"
            rows={3}
            className={layout.text}
            value={form.message}
            onChange={({ target }) => form.setMessage(target.value)}
          />
        </div>
      )}
      {draft.left.length + draft.with_others + draft.with_secrets > 0 && <LeftOut form={form} draft={draft} />}
      {hasFiles && (
        <div className={styles.section}>
          <h3 className={styles.heading}>
            Goes in <span className={styles.note}>{count(draft.files.length, "file")}</span>
          </h3>
          <Patches label="Goes in" patches={draft.patches} />
        </div>
      )}
    </>
  );
}

function LeftOut({ form, draft }: { form: CommitForm; draft: CommitDraft }): ReactElement {
  const conflicts = draft.left.filter(({ is_conflict }) => is_conflict);
  const [first] = conflicts;
  const listed = [...conflicts, ...draft.left.filter(({ is_conflict }) => !is_conflict)];
  return (
    <div className={styles.section}>
      {listed.length > 0 && (
        <>
          <h3 className={styles.heading}>
            Accepted, but stays out
            {form.needsChoice && <span className={styles.warning}>Nothing is committed until you choose.</span>}
          </h3>
          <FileList label="Stays out" files={listed.map(({ path, reason }) => ({ path, note: reason }))} />
        </>
      )}
      {draft.with_others > 0 && (
        <Choice
          checked={form.others}
          onChange={form.setOthers}
          note="Only the lines that the changes overlap, or a new file whole."
        >
          Also commit the other work that {count(draft.with_others, "file builds", "files build")} on
        </Choice>
      )}
      {draft.with_secrets > 0 && (
        <Choice
          checked={form.secrets}
          onChange={form.setSecrets}
          note="Git keeps it for good, also once it is deleted."
        >
          Commit what looks like a secret in {count(draft.with_secrets, "file")}
        </Choice>
      )}
      {conflicts.length > 0 && (
        <Choice checked={form.skips} onChange={form.setSkips}>
          Go on without{" "}
          {first && conflicts.length === 1
            ? showPath(first.path)
            : `${listed.length > conflicts.length ? "the first" : "these"} ${count(conflicts.length, "file")}`}
        </Choice>
      )}
    </div>
  );
}
