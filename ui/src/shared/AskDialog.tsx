import { useId, useState, type ReactElement, type SyntheticEvent } from "react";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { TextField } from "./Field";
import styles from "./Form.module.css";
import { Spinner } from "./Progress";
import { ErrorNotice } from "./States";

interface Props {
  title: string;
  description?: string;
  label: string;
  action: string;
  initial?: string;
  placeholder?: string;
  mono?: boolean;
  /** Offers another way to answer, which gives null if it is dismissed. */
  browse?: () => Promise<string | null>;
  /** If it rejects, the dialog stays open with the error and the text. */
  onSubmit: (text: string) => Promise<unknown>;
  onClose: () => void;
}

/** Asks for one line of text. */
export function AskDialog({
  label,
  action,
  initial = "",
  placeholder,
  mono,
  browse,
  onSubmit,
  ...dialog
}: Props): ReactElement {
  const [text, setText] = useState(initial);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const form = useId();
  const ready = !busy && text.trim() !== "";

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!ready) return;
    setBusy(true);
    setError(undefined);
    onSubmit(text.trim())
      .then(dialog.onClose, setError)
      .finally(() => setBusy(false));
  }

  return (
    <Dialog
      {...dialog}
      actions={
        <>
          {busy && <Spinner />}
          {browse && (
            <Button
              size="large"
              onClick={() => void browse().then((found) => found !== null && setText(found), setError)}
            >
              Browse…
            </Button>
          )}
          <Button size="large" onClick={dialog.onClose}>
            Cancel
          </Button>
          <Button size="large" variant="primary" type="submit" form={form} disabled={!ready}>
            {action}
          </Button>
        </>
      }
    >
      <form id={form} className={styles.form} onSubmit={submit}>
        <TextField
          autoFocus
          aria-label={label}
          mono={mono}
          placeholder={placeholder}
          value={text}
          onChange={setText}
          onFocus={(event) => event.target.select()}
        />
        {error !== undefined && <ErrorNotice error={error} />}
      </form>
    </Dialog>
  );
}
