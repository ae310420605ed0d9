import { Folder, GitBranchPlus } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useEngineQuery, useSavedState, useSessionList } from "../../data";
import type { Branches, OsText, Project } from "../../host";
import { Choice, TextField, WarningCard } from "../../shared";
import { showText } from "../../shared/text";
import { RadioCards } from "./fields";
import styles from "./NewSession.module.css";
import { slots } from "./slots";

export interface WorkLocation {
  /** Absent until the engine has answered for this folder, and for one that does not exist. */
  found?: { branches: Branches | null; project: Project };
  refresh: () => void;
  /** The title of a session whose agent is at work in the folder. */
  neighbour?: string;
  worktree: boolean;
  setWorktree: (worktree: boolean) => void;
  base: string;
  setBase: (base: string) => void;
  sandbox: boolean;
  setSandbox: (sandbox: boolean) => void;
}

/** Where a new session works. It is a worktree, unless the user says otherwise, while an agent is running in the folder. */
export function useWorkLocation(folder: OsText, home: OsText): WorkLocation {
  const branches = useEngineQuery("list_branches", { folder }).value;
  const { value: project, refresh } = useEngineQuery("get_project", { folder });
  const [chosen, setWorktree] = useState<boolean>();
  const [base, setBase] = useState("");
  const [sandbox, setSandbox] = useState(() => useSavedState.getState().sandbox);

  const path = `${folder.replace(/^~(?=\/|$)/, () => home)}/`;
  const neighbour = useSessionList().find(
    ({ workspace, activity }) => activity !== "exited" && path.startsWith(`${workspace}/`),
  )?.title;
  const found = project && branches !== undefined ? { branches, project } : undefined;
  const worktree = Boolean(found?.branches) && (chosen ?? neighbour !== undefined);
  return { found, refresh, neighbour, worktree, setWorktree, base, setBase, sandbox, setSandbox };
}

interface Props {
  folder: OsText;
  place: WorkLocation;
  fixed: boolean;
}

export function WorkLocationFields({ folder, place, fixed }: Props): ReactElement {
  const { found, neighbour, worktree } = place;
  const problem = useEngineQuery("get_sandbox", {}).value?.problem;
  const branches = found?.branches;
  const copied = found?.project.copy.map(showText).join(", ");
  const notes = [
    neighbour !== undefined && `“${showText(neighbour)}” has an agent in this folder.`,
    worktree &&
      `A worktree keeps this task apart, on a new branch. It has only what is committed${copied ? `, and ${copied}` : ""}.`,
    !worktree && neighbour !== undefined && "Changes made while both agents work are listed in both sessions.",
  ].filter(Boolean);
  function afterApproval(): void {
    place.refresh();
    // The button goes, and Enter should still start the session.
    document.getElementById("new-task")?.focus();
  }
  return (
    <div className={styles.field}>
      {branches && (
        <fieldset disabled={fixed} className={styles.place}>
          <RadioCards
            label="Where"
            options={[
              { value: "place", label: "In place", icon: Folder },
              { value: "worktree", label: "In a worktree", icon: GitBranchPlus },
            ]}
            chosen={worktree ? "worktree" : "place"}
            onChoose={(value) => place.setWorktree(value === "worktree")}
          />
          {worktree && (
            <>
              <label htmlFor="new-base" className={styles.note}>
                from
              </label>
              <TextField
                mono
                id="new-base"
                list="new-bases"
                placeholder={showText(branches.current ?? "HEAD")}
                value={place.base}
                onChange={place.setBase}
              />
              <datalist id="new-bases">
                {branches.all.map((name) => (
                  <option key={name} value={name} />
                ))}
              </datalist>
            </>
          )}
        </fieldset>
      )}
      {notes.length > 0 && <p className={styles.note}>{notes.join(" ")}</p>}
      <Choice checked={place.sandbox} onChange={place.setSandbox}>
        Sandbox <span className={styles.note}>keeps the agent’s writes inside its folder</span>
      </Choice>
      {place.sandbox && problem && <WarningCard>{problem}</WarningCard>}
      {found && <slots.ProjectCommands folder={folder} project={found.project} onChange={afterApproval} />}
    </div>
  );
}
