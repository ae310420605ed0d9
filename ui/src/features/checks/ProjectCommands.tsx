import { ShieldQuestionMark } from "lucide-react";
import type { ReactElement } from "react";
import { useHome } from "../../data";
import { call, type OsText, type Project } from "../../host";
import { Button, Notice, toastError, useAction, WarningCard } from "../../shared";
import { showFolder, showText } from "../../shared/text";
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
  const { run, busy } = useAction();
  const { commands, problem, approved } = project;
  if (problem !== null) {
    return <WarningCard>{showText(problem)}</WarningCard>;
  }
  if (approved) return null;

  const approve = (): void =>
    run(() => call("approve_project", { folder, commands }).catch(toastError).finally(onChange));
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
