import type { ReactElement } from "react";
import { call, type Session, type StoringProgress } from "../../host";
import { Button, formatBytes, Progress, toastError } from "../../shared";
import styles from "./Protection.module.css";

/** From 0 to 1. */
export function fractionStored({ bytes, saved_bytes }: StoringProgress): number {
  return Math.min(1, saved_bytes / Math.max(1, bytes));
}

/** Shows only while large files are being stored. */
export function StoringStatus({ session: { id, protection } }: { session: Session }): ReactElement | null {
  const { storing } = protection;
  return (
    storing && (
      <div className={styles.storing}>
        <div>
          Storing {formatBytes(storing.saved_bytes)} of {formatBytes(storing.bytes)}
          <Progress label="Storing" value={fractionStored(storing)} />
        </div>
        <Button
          aria-label="Cancel storing"
          onClick={() => void call("cancel_storing", { session: id }).catch(toastError)}
        >
          Cancel
        </Button>
      </div>
    )
  );
}
