import { useState, type ReactElement } from "react";
import { useHome } from "../../../data/sessions";
import { useEngineQuery } from "../../../data/useEngineQuery";
import { call, type Capability } from "../../../host";
import { Button, Dialog, ErrorNotice, showFolder, showText, Spinner } from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import { showExactly } from "./describe";
import styles from "./Dialogs.module.css";

interface Props {
  /** The project. */
  folder: string;
  /** Without one, all of its skills that are not approved. */
  id?: string;
  onDone: () => void;
}

export function askToApprove(folder: string, id?: string, onDone: () => void = closeModal): void {
  openModal(<ApproveDialog folder={folder} id={id} onDone={onDone} />);
}

/** It does not follow the files, so that what is approved is what was read. */
function ApproveDialog({ folder, id, onDone }: Props): ReactElement {
  const listed = useEngineQuery("list_capabilities", { folder, path: null, wait: false }, { isFrozen: true });
  const [isBusy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<unknown>();
  const skills = listed.value?.capabilities.filter((it) => it.unapproved && (id ?? it.id) === it.id) ?? [];
  const error = refusal ?? listed.error;

  function approve(): void {
    const digests = skills.flatMap(({ unapproved }) => unapproved?.digest ?? []);
    setBusy(true);
    call("change_capabilities", { type: "approve", folder, digests }).then(onDone, (thrown: unknown) => {
      setRefusal(thrown);
      setBusy(false);
      void listed.refresh();
    });
  }

  return (
    <Dialog
      title={id ? "Approve this skill?" : "Approve the project’s skills?"}
      description="A skill that came with the project is text that your agent will obey. Once approved, it goes with each message that names it, until its file changes."
      width={720}
      onClose={onDone}
      actions={
        <>
          <Button size="large" autoFocus onClick={onDone}>
            Cancel
          </Button>
          <Button
            size="large"
            variant="primary"
            disabled={isBusy || listed.isFetching || skills.length === 0}
            onClick={approve}
          >
            {skills.length > 1 ? `Approve all ${skills.length}` : "Approve"}
          </Button>
        </>
      }
    >
      <div className={styles.stack}>
        {error !== undefined && <ErrorNotice error={error} />}
        {!listed.value && !listed.error && <Spinner />}
        {listed.value && skills.length === 0 && <p className={styles.dim}>No skill is waiting for approval.</p>}
        {skills.map((skill) => (
          <Skill key={skill.path} skill={skill} />
        ))}
      </div>
    </Dialog>
  );
}

function Skill({ skill: { name, path, unapproved } }: { skill: Capability }): ReactElement {
  const home = useHome();
  return (
    <>
      <div className={styles.title}>
        <h3>{showText(name)}</h3>
        <span className={styles.dim}>{showFolder(path, home)}</span>
      </div>
      <pre role="region" aria-label={`The text of ${showText(name)}`} tabIndex={0} className={styles.exact}>
        {showExactly(unapproved?.text ?? "")}
      </pre>
    </>
  );
}
