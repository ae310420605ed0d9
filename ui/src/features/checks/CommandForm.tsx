import { useState, type ReactElement } from "react";
import { refreshSessions, useHome } from "../../data";
import { call, type Checks, type Session } from "../../host";
import { Button, Choice, ErrorNotice, Form, Labelled, submitOnEnter, useAction } from "../../shared";
import layout from "../../shared/Form.module.css";
import { showFolder } from "../../shared/text";
import styles from "./Checks.module.css";
import { commandOf, refreshChecks } from "./store";

export const COMMAND_FORM = "check-command-form";

interface Props {
  session: Session;
  checks: Checks;
  onSaved: () => void;
}

/** Proposes the project's test command, and saves what the user makes of it. */
export function CommandForm({ session, checks, onSaved }: Props): ReactElement {
  const { project, proposals } = checks;
  const [command, setCommand] = useState(commandOf(checks) ?? proposals[0] ?? "");
  const [afterTurn, setAfterTurn] = useState(project.commands.check_after_turn);
  const { run, error } = useAction();
  const home = useHome();

  async function save(): Promise<void> {
    await call("save_and_run_check", { session: session.id, command, after_turn: afterTurn });
    await Promise.all([refreshChecks(session.id), refreshSessions()]);
    onSaved();
  }

  const others = proposals.filter((proposal) => proposal !== command.trim());
  return (
    <Form id={COMMAND_FORM} onSubmit={() => run(save)}>
      <Labelled id="check-command" label="The command that tests this project">
        <textarea
          autoFocus
          id="check-command"
          rows={Math.min(6, command.split("\n").length)}
          spellCheck={false}
          placeholder="make test"
          className={`${layout.text} ${styles.command}`}
          value={command}
          onChange={({ target }) => setCommand(target.value)}
          onFocus={({ target }) => target.setSelectionRange(target.value.length, target.value.length)}
          onKeyDown={submitOnEnter}
        />
        {others.length > 0 && (
          <div role="group" aria-label="Proposals" className={styles.proposals}>
            Its files suggest
            {others.map((proposal) => (
              <Button key={proposal} onClick={() => setCommand(proposal)}>
                <code>{proposal}</code>
              </Button>
            ))}
          </div>
        )}
      </Labelled>
      <Choice checked={afterTurn} onChange={setAfterTurn}>
        Run it after each turn that changes a file
      </Choice>
      <p className={styles.facts}>
        It is saved in <code title={showFolder(project.file, home)}>.belay.toml</code>, for every session of the
        project.
      </p>
      {error !== undefined && <ErrorNotice error={error} />}
    </Form>
  );
}
