import type { ReactElement, SyntheticEvent } from "react";
import type { Session } from "../../host";
import { Dialog, ErrorWithOutput, Notice, showText, Spinner, toast } from "../../shared";
import layout from "../../shared/Form.module.css";
import { closeModal } from "../../shared/modal";
import { CommitFields } from "./CommitFields";
import { SheetButtons, useSubmitKey } from "./parts";
import { slots } from "./slots";
import { StillToReview } from "./StillToReview";
import { useCommit, useWork, type CommitForm } from "./useCommit";

const FORM = "commit";

export function CommitSheet({ session }: { session: Session }): ReactElement {
  const form = useCommit(session.id);
  const { busy, error, run } = useWork();
  const draft = form.value;
  const ready = form.ready && busy === null;
  useSubmitKey(FORM);

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!ready) {
      if (busy === null && !form.isFetching) toast(whyNot(form));
      return;
    }
    run(async (step) => {
      step("Running git and its hooks…");
      toast(showText((await form.commit()).summary));
    });
  }

  const place = !draft ? "" : draft.branch === null ? " on a detached HEAD" : ` to ${showText(draft.branch)}`;
  return (
    <Dialog
      title={`Commit${place}`}
      description="Only what you accepted in this session. Your own staged and unstaged work stays as it is."
      width={760}
      onClose={closeModal}
      actions={<SheetButtons form={FORM} action="Commit" ready={ready} busy={busy} />}
    >
      <form id={FORM} className={layout.form} onSubmit={submit}>
        {draft === undefined && !form.error && <Spinner label="Working out the commit" />}
        {draft === null && <Notice boxed>This folder is not in a git repository. `git init` makes it one.</Notice>}
        {draft?.files.length === 0 && draft.left.length === 0 && (
          <Notice boxed>No accepted change is waiting to be committed.</Notice>
        )}
        {draft && <slots.LatestCheck session={session} />}
        {draft && <CommitFields form={form} draft={draft} />}
        {draft && <StillToReview session={session.id} isNext={draft.files.length === 0} onAccepted={form.refresh} />}
        {(error ?? form.error) !== undefined && <ErrorWithOutput error={error ?? form.error} />}
      </form>
    </Dialog>
  );
}

function whyNot({ needsChoice, value }: CommitForm): string {
  if (needsChoice) return "First choose what to do with what stays out.";
  return value?.files.length ? "The commit needs a message." : "There is nothing to commit.";
}
