import type { ReactElement } from "react";
import { showPath, type OsText } from "../../engine";
import { parentOf } from "../state/tree";
import styles from "./List.module.css";

/** Where room is short, the folders give way before the name. */
export function PathLabel({ path, from }: { path: OsText; from?: OsText | null }): ReactElement {
  const folder = parentOf(path);
  const moved = from && (parentOf(from) === folder ? from.slice(folder.length) : null);
  const lead = !from
    ? showPath(folder)
    : moved
      ? `${showPath(folder + moved)} → `
      : `${showPath(from)} → ${showPath(folder)}`;
  return (
    <span className={styles.path} title={from ? `${showPath(from)} → ${showPath(path)}` : showPath(path)}>
      {lead && <span className={styles.folder}>{lead}</span>}
      <span className={styles.base}>{showPath(path.slice(folder.length))}</span>
    </span>
  );
}
