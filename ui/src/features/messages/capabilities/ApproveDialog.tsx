import type { ReactElement } from "react";
import { useEngineQuery, useHome } from "../../../data";
import { call, type Capability } from "../../../host";
import { Dialog, ErrorNotice, Spinner, useAction } from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import { showFolder, showText } from "../../../shared/text";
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
  const { run, busy, error: refusal } = useAction();
  const skills = listed.value?.capabilities.filter((it) => it.unapproved && (id ?? it.id) === it.id) ?? [];
  const error = refusal ?? listed.error;

  function approve(): void {
    const digests = skills.flatMap(({ unapproved }) => unapproved?.digest ?? []);
    const approving = (): Promise<null> => call("change_capabilities", { type: "approve", folder, digests });
    // After a refusal the list shows what the files hold now.
    run(() => approving().then(onDone, (thrown: unknown) => listed.refresh().then(() => Promise.reject(thrown))));
  }

  return (
    <Dialog
      title={id ? "Approve this skill?" : "Approve the project’s skills?"}
      description="A skill that came with the project is text that your agent will obey. Once approved, it goes with each message that names it, until its file changes."
      width={720}
      onClose={onDone}
      actions={[
        { label: "Cancel", autoFocus: true, onClick: onDone },
        {
          label: skills.length > 1 ? `Approve all ${skills.length}` : "Approve",
          variant: "primary",
          disabled: busy || listed.isFetching || skills.length === 0,
          onClick: approve,
        },
      ]}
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
