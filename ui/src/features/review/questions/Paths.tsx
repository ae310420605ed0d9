import type { ReactElement } from "react";
import type { OsText } from "../../../host";
import { count, WarningCard } from "../../../shared";
import { showPath, showText } from "../../../shared/text";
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

/** What the engine has to say of an operation that is only planned. */
export function Notes({ notes }: { notes: string[] }): ReactElement | false {
  return (
    notes.length > 0 && (
      <div className={styles.notes}>
        {notes.map((note) => (
          <WarningCard key={note}>{showText(note)}</WarningCard>
        ))}
      </div>
    )
  );
}
