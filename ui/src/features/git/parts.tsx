import { useEffect, type ReactElement } from "react";
import type { OsText } from "../../host";
import { formatNumber, PathLabel, Spinner, type DialogAction } from "../../shared";
import { closeModal } from "../../shared/modal";
import styles from "./Sheet.module.css";

const LISTED = 200;

export function FileList({ label, files }: { label: string; files: { path: OsText; note?: string }[] }): ReactElement {
  return (
    <ul aria-label={label} tabIndex={files.length > 5 ? 0 : undefined} className={styles.files}>
      {files.slice(0, LISTED).map(({ path, note }) => (
        <li key={path}>
          <PathLabel path={path} />
          <span className={styles.note}>{note}</span>
        </li>
      ))}
      {files.length > LISTED && <li className={styles.note}>and {formatNumber(files.length - LISTED)} more</li>}
    </ul>
  );
}

export function sheetActions(form: string, label: string, isReady: boolean, isCommitting = false): DialogAction[] {
  return [
    isCommitting && (
      <span role="status" className={styles.busy}>
        <Spinner />
        Running git and its hooks…
      </span>
    ),
    { label: isCommitting ? "Close" : "Cancel", onClick: closeModal },
    { label, variant: "primary", form, keys: "Ctrl+Enter", disabled: !isReady },
  ];
}

/** Submits the form on Ctrl+Enter from anywhere in its dialog, which keeps key presses from bubbling out. */
export function useSubmitKey(form: string): void {
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      if (!event.repeat) document.forms.namedItem(form)?.requestSubmit();
    };
    document.addEventListener("keydown", listen, true);
    return () => document.removeEventListener("keydown", listen, true);
  }, [form]);
}
