import { useId, useState, type ReactElement } from "react";
import { Dialog } from "./Dialog";
import { TextField } from "./Field";
import { Form } from "./Form";
import { Spinner } from "./Progress";
import { ErrorNotice } from "./States";
import { useAction } from "./useAction";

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
export function AskDialog(props: Props): ReactElement {
  const { label, action, initial = "", placeholder, mono, browse, onSubmit, ...dialog } = props;
  const [text, setText] = useState(initial);
  const { run, busy, error, setError } = useAction();
  const form = useId();
  const ready = !busy && text.trim() !== "";

  function submit(): void {
    if (ready) run(() => onSubmit(text.trim()).then(dialog.onClose));
  }

  return (
    <Dialog
      {...dialog}
      actions={[
        busy && <Spinner />,
        browse && {
          label: "Browse…",
          onClick: () => void browse().then((found) => found !== null && setText(found), setError),
        },
        { label: "Cancel", onClick: dialog.onClose },
        { label: action, variant: "primary", form, disabled: !ready },
      ]}
    >
      <Form id={form} onSubmit={submit}>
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
      </Form>
    </Dialog>
  );
}
