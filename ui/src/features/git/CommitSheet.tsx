import type { ReactElement } from "react";
import type { Session } from "../../host";
import { Dialog, ErrorWithOutput, Form, Notice, Spinner, toast, useAction, useIsMounted } from "../../shared";
import { closeModal } from "../../shared/modal";
import { showText } from "../../shared/text";
import { CommitFields } from "./CommitFields";
import { sheetActions, useSubmitKey } from "./parts";
import { slots } from "./slots";
import { StillOpen } from "./StillOpen";
import { StillToReview } from "./StillToReview";
import { useCommit, type CommitForm } from "./useCommit";

const FORM = "commit";

export function CommitSheet({ session }: { session: Session }): ReactElement {
  const form = useCommit(session.id);
  const { busy, error, run } = useAction();
  const isOpen = useIsMounted();
  const draft = form.value;
  const ready = form.ready && !busy;
  useSubmitKey(FORM);

  function submit(): void {
    if (!ready) {
      if (!busy && !form.isFetching) toast(whyNot(form));
      return;
    }
    // Hooks can take minutes, so the sheet may have been closed meanwhile.
    run(async () => {
      toast(showText((await form.commit()).summary));
      if (isOpen.current) closeModal();
    });
  }

  const place = !draft ? "" : draft.branch === null ? " on a detached HEAD" : ` to ${showText(draft.branch)}`;
  return (
    <Dialog
      title={`Commit${place}`}
      description="Only what you accepted in this session. Your own staged and unstaged work stays as it is."
      width={760}
      actions={sheetActions(FORM, "Commit", ready, busy)}
    >
      <Form id={FORM} onSubmit={submit}>
        {draft === undefined && !form.error && <Spinner label="Working out the commit" />}
        {draft === null && <Notice boxed>This folder is not in a git repository. `git init` makes it one.</Notice>}
        {draft?.files.length === 0 && draft.left.length === 0 && (
          <Notice boxed>No accepted change is waiting to be committed.</Notice>
        )}
        {draft && <slots.LatestCheck session={session} />}
        {draft && <StillOpen session={session.id} />}
        {draft && <CommitFields form={form} draft={draft} />}
        {draft && <StillToReview session={session.id} isNext={draft.files.length === 0} onAccepted={form.refresh} />}
        {(error ?? form.error) !== undefined && <ErrorWithOutput error={error ?? form.error} />}
      </Form>
    </Dialog>
  );
}

function whyNot({ needsChoice, value }: CommitForm): string {
  if (needsChoice) return "First choose what to do with what stays out.";
  return value?.files.length ? "The commit needs a message." : "There is nothing to commit.";
}
