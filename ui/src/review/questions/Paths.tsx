import type { ReactElement } from "react";
import { showPath, type OsText } from "../../engine";
import { count } from "../../shared";
import styles from "./Questions.module.css";

/** Plain text, so that thousands of names cost one element. */
export function Paths({ title, paths }: { title?: string; paths: OsText[] }): ReactElement | false {
  return (
    paths.length > 0 && (
      <section className={styles.paths}>
        {title && (
          <h3>
            {title} <span>{count(paths.length, "file")}</span>
          </h3>
        )}
        <pre>{paths.map(showPath).join("\n")}</pre>
      </section>
    )
  );
}
