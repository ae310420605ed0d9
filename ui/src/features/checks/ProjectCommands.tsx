import { ShieldQuestionMark } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useHome } from "../../data/sessions";
import { call, type OsText, type Project } from "../../host";
import { Button, Notice, showFolder, showText, toastError } from "../../shared";
import styles from "./ProjectCommands.module.css";

interface Props {
  /** What `project` was asked for with. */
  folder: OsText;
  project: Project;
  /** Called after an attempt to approve, to ask for the project again. */
  onChange: () => void;
}

/** Shows a mistake in a project's settings file, or its commands until they are approved. Otherwise nothing. */
export function ProjectCommands({ folder, project, onChange }: Props): ReactElement | null {
  const home = useHome();
  const [busy, setBusy] = useState(false);
  const { commands, problem, approved } = project;
  if (problem !== null) {
    return (
      <Notice tone="warning" boxed>
        {showText(problem)}
      </Notice>
    );
  }
  if (approved) return null;

  function approve(): void {
    setBusy(true);
    call("approve_project", { folder, commands })
      .catch(toastError)
      .finally(() => {
        setBusy(false);
        onChange();
      });
  }

  const rows = [
    ["In each new worktree", commands.setup],
    [commands.check_after_turn ? "After each turn" : "When you ask for a check", commands.check],
  ] as const;
  return (
    <Notice
      boxed
      icon={ShieldQuestionMark}
      actions={
        <Button disabled={busy} onClick={approve}>
          Approve
        </Button>
      }
    >
      <span title={showFolder(project.file, home)}>.belay.toml</span> names commands, which run only once you approve.
      <dl className={styles.commands}>
        {rows.map(
          ([when, command]) =>
            command !== null && (
              <div key={when}>
                <dt>{when}</dt>
                <dd>{command.split(/\r?\n/).map(showText).join("\n")}</dd>
              </div>
            ),
        )}
      </dl>
    </Notice>
  );
}
