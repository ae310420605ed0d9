import { useState, type ReactElement } from "react";
import { isLive, updateSession, useCurrentSession, useEngineQuery, useHome } from "../../data";
import type { Session } from "../../host";
import { Dialog, ErrorNotice, Notice, WarningCard } from "../../shared";
import { closeModal, openModal } from "../../shared/modal";
import { showFolder, showText } from "../../shared/text";
import styles from "./Sandbox.module.css";

export function openSandbox(session: Session): void {
  openModal(<SandboxDialog opened={session} />);
}

function SandboxDialog({ opened }: { opened: Session }): ReactElement {
  const session = useCurrentSession(opened);
  const home = useHome();
  const tried = useEngineQuery("get_sandbox", {});
  const [refusal, setRefusal] = useState<unknown>();
  const isOn = session.sandbox;
  const [problem, error] = [tried.value?.problem, refusal ?? tried.error];
  const unchanged = session.terminals.filter((it) => isLive(it) && !it.is_shell && it.is_confined !== isOn);
  const names = unchanged.map(({ title }) => showText(title)).join(", ");

  function flip(): void {
    setRefusal(undefined);
    updateSession(session.id, { sandbox: !isOn }).catch(setRefusal);
  }

  return (
    <Dialog
      title={`The sandbox is ${isOn ? "on" : "off"}`}
      description="While it is on, the agents and checks that this session starts are confined."
      width={560}
      actions={[
        { label: "Done", onClick: closeModal },
        {
          label: `Turn ${isOn ? "off" : "on"}`,
          autoFocus: true,
          variant: isOn ? "default" : "primary",
          disabled: !isOn && !!problem,
          onClick: flip,
        },
      ]}
    >
      <div className={styles.stack}>
        <dl className={styles.rules}>
          <dt>Writable</dt>
          <dd>
            <code>{showFolder(session.workspace, home)}</code>, a private temporary folder and the agent’s own state
          </dd>
          <dt>Read-only</dt>
          <dd>All else, and also git’s hooks and config and the agent’s settings</dd>
          <dt>Hidden</dt>
          <dd>Usual credentials such as ~/.ssh, Belay’s store, and the desktop’s services</dd>
          <dt>Not confined</dt>
          <dd>
            The network, your own shells, and the suggestions that you approve. An agent can still read your other
            files, and send them out.
          </dd>
        </dl>
        {problem && (
          <Notice boxed tone="error">
            {showText(problem)}
          </Notice>
        )}
        {names && (
          <WarningCard>
            {isOn
              ? `Still running outside the sandbox: ${names}. Stop and resume to confine.`
              : `Still in the sandbox, also when resumed: ${names}.`}
          </WarningCard>
        )}
        {error !== undefined && <ErrorNotice error={error} />}
      </div>
    </Dialog>
  );
}
