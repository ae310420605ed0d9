import { useRef, type ReactElement } from "react";
import { useHome } from "../../../data";
import { call, type OsText, type Session } from "../../../host";
import { AskDialog } from "../../../shared/AskDialog";
import { closeModal, openModal } from "../../../shared/modal";
import { showPath } from "../../../shared/text";
import { FileHistory } from "./FileHistory";
import { relativeTo } from "./names";

/** Asks for a path, which reaches the files that are in no list any more. */
export function findFileHistory(session: Session): void {
  openModal(<FindFile session={session} />);
}

function FindFile({ session }: { session: Session }): ReactElement {
  const home = useHome();
  const found = useRef<OsText>(null);

  async function look(typed: string): Promise<void> {
    const path = relativeTo(session.workspace, home, typed);
    if ((await call("list_versions", { session: session.id, path })).length === 0) {
      const hint = "Give its whole path inside the folder, with the same capitals. Only protected files are kept.";
      throw Object.assign(new Error(`Belay has no version of ${showPath(path)}.`), { hint });
    }
    found.current = path;
  }
  function close(): void {
    if (found.current === null) closeModal();
    else openModal(<FileHistory session={session} path={found.current} onClose={closeModal} />);
  }

  return (
    <AskDialog
      mono
      title="Find a file’s history"
      description="Any protected file of this folder, even one that has been deleted."
      label="Path"
      placeholder="src/main.rs"
      action="Show its history"
      onSubmit={look}
      onClose={close}
    />
  );
}
