import { FolderX } from "lucide-react";
import type { ReactElement } from "react";
import { refreshSessions, useHome } from "../../data";
import { call, type Session } from "../../host";
import { pickFolder } from "../../host/desktop";
import { Button, Notice, runCommand } from "../../shared";
import { AskDialog } from "../../shared/AskDialog";
import { closeModal, openModal } from "../../shared/modal";
import { showFolder } from "../../shared/text";

export function locateFolder(session: Session): void {
  openModal(
    <AskDialog
      mono
      title="Where is the folder now?"
      description="Its sessions, pending changes and history follow it there."
      label="Folder"
      action="Use this folder"
      placeholder="~/code/my-project"
      browse={pickFolder}
      onSubmit={(to) => call("relocate", { session: session.id, to }).then(refreshSessions)}
      onClose={closeModal}
    />,
  );
}

export function MissingFolder({ session }: { session: Session }): ReactElement {
  const actions = (
    <>
      <Button onClick={() => runCommand("review.refresh")}>Look again</Button>
      <Button variant="primary" onClick={() => locateFolder(session)}>
        Locate it…
      </Button>
    </>
  );
  return (
    <Notice tone="error" icon={FolderX} actions={actions}>
      <span>{showFolder(session.workspace, useHome())} has been moved or deleted.</span>
    </Notice>
  );
}
