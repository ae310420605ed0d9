import type { ReactElement } from "react";
import styles from "./PathLabel.module.css";
import { parentOf, showPath } from "./text";

/** Where room is short, the folders give way before the name. */
export function PathLabel({ path, from, dim }: { path: string; from?: string | null; dim?: boolean }): ReactElement {
  const folder = parentOf(path);
  const moved = from && (parentOf(from) === folder ? from.slice(folder.length) : null);
  const lead = !from
    ? showPath(folder)
    : moved
      ? `${showPath(folder + moved)} → `
      : `${showPath(from)} → ${showPath(folder)}`;
  return (
    <span
      className={styles.path}
      data-dim={dim || undefined}
      title={from ? `${showPath(from)} → ${showPath(path)}` : showPath(path)}
    >
      {lead && <span className={styles.folder}>{lead}</span>}
      <span className={styles.base}>{showPath(path.slice(folder.length))}</span>
    </span>
  );
}
