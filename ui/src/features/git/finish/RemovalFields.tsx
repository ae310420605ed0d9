import type { ReactElement } from "react";
import type { Worktree } from "../../../host";
import { Choice } from "../../../shared";
import { FileList } from "../parts";
import styles from "../Sheet.module.css";
import type { FinishForm } from "./useFinish";

/** Whether to remove the worktree, and what only it holds. */
export function RemovalFields({ worktree, finish }: { worktree: Worktree; finish: FinishForm }): ReactElement {
  const { choices, choose } = finish;
  const { ignored } = worktree;
  const going = new Set(finish.commits ? finish.form.value?.files.map(({ path }) => path) : []);
  const uncommitted = worktree.uncommitted.filter((path) => !going.has(path));
  const discards = ignored.every((path) => choices.discard.includes(path));
  const stays = choices.remove && (uncommitted.length > 0 || !discards);
  return (
    <div className={styles.section}>
      <Choice
        checked={choices.remove}
        onChange={(remove) => choose({ remove })}
        note={
          stays ? "It will not be removed, because these would be lost:" : "Its branch goes too, once it is merged."
        }
      >
        Remove the worktree
      </Choice>
      {choices.remove && uncommitted.length + ignored.length > 0 && (
        <FileList
          label="Only in the worktree"
          files={[
            ...uncommitted.map((path) => ({ path, note: "not committed" })),
            ...ignored.map((path) => ({ path, note: discards ? "ignored, to be deleted" : "ignored" })),
          ]}
        />
      )}
      {choices.remove && uncommitted.length === 0 && ignored.length > 0 && (
        <Choice checked={discards} onChange={(all) => choose({ discard: all ? ignored : [] })}>
          Delete {ignored.length === 1 ? "this ignored path" : "these ignored paths"} for good
        </Choice>
      )}
    </div>
  );
}
