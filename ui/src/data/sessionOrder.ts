import type { OsText, Session } from "../host";
import { baseName } from "../shared/text";

export interface ProjectGroup {
  folder: OsText;
  /** The folder's name, with its parent's where two would read alike. */
  name: OsText;
  sessions: Session[];
}

/** Open sessions by project. Both keep the order of their creation, so that rows never move under the pointer. */
export function groupByProject(sessions: Session[]): ProjectGroup[] {
  const open = sessions.filter(({ status }) => status !== "completed");
  const folders = [...new Set(open.map(({ project }) => project))];
  return folders.map((folder) => {
    const alike = folders.some((other) => other !== folder && baseName(other) === baseName(folder));
    return {
      folder,
      name: alike ? folder.split("/").slice(-2).join("/") : baseName(folder),
      sessions: open.filter(({ project }) => project === folder),
    };
  });
}

/** Open sessions from the top of the list to its foot. */
export function inListOrder(sessions: Session[]): Session[] {
  return groupByProject(sessions).flatMap((group) => group.sessions);
}
