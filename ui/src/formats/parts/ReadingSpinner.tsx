import type { ReactElement } from "react";
import { Spinner } from "../../shared";
import styles from "./FilePreview.module.css";

export function ReadingSpinner(): ReactElement {
  return (
    <div className={styles.loading}>
      <Spinner /> Reading the file…
    </div>
  );
}
