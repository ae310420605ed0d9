import { useEffect, useRef, type ReactElement, type ReactNode } from "react";
import { showText, toEngineError, type OsText } from "../engine";
import { PathLabel } from "../review/list/PathLabel";
import { Button, ErrorNotice, Spinner } from "../shared";
import { closeModal } from "../shared/modal";
import styles from "./Sheet.module.css";

const LISTED = 200;

export function Files({ label, files }: { label: string; files: { path: OsText; note?: string }[] }): ReactElement {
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

/** An error whose message may go on, after its first line, with what git and its hooks printed. */
export function Failure({ error, actions }: { error: unknown; actions?: ReactNode }): ReactElement {
  const { code, hint, paths, message } = toEngineError(error);
  const [sentence = "", ...output] = message.split("\n");
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    box.current?.scrollIntoView({ block: "nearest" });
  }, [error]);
  return (
    <div ref={box} className={styles.section}>
      <ErrorNotice error={{ code, hint, paths, message: showText(sentence) }} actions={actions} />
      {output.length > 0 && (
        <pre role="log" aria-label="Git’s output" tabIndex={0} className={styles.output}>
          {output.map((line) => showText(line.replaceAll("\t", "    "))).join("\n")}
        </pre>
      )}
    </div>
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
