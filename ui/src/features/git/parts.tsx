import { useEffect, type ReactElement } from "react";
import type { OsText } from "../../host";
import { Button, Spinner } from "../../shared";
import { closeModal } from "../../shared/modal";
import { PathLabel } from "../../shared/PathLabel";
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
      {files.length > LISTED && (
        <li className={styles.note}>and {(files.length - LISTED).toLocaleString("en")} more</li>
      )}
    </ul>
  );
}

interface ButtonsProps {
  form: string;
  action: string;
  ready: boolean;
  /** What is being waited for. */
  busy: string | null;
}

export function SheetButtons({ form, action, ready, busy }: ButtonsProps): ReactElement {
  return (
    <>
      {busy !== null && (
        <span role="status" className={styles.busy}>
          <Spinner /> {busy}
        </span>
      )}
      <Button size="large" onClick={closeModal}>
        {busy === null ? "Cancel" : "Close"}
      </Button>
      <Button size="large" variant="primary" type="submit" form={form} keys="Ctrl+Enter" disabled={!ready}>
        {action}
      </Button>
    </>
  );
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
