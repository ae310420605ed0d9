import type { ReactElement } from "react";
import { Spinner } from "../shared";
import styles from "./ReviewPane.module.css";

/** Stays blank for a moment, so that a quick reply brings no flicker. */
export function Loading({ label }: { label: string }): ReactElement {
  return (
    <div className={styles.loading}>
      <Spinner label={label} />
      {label}…
    </div>
  );
}
