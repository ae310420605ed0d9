import { useState, type ReactElement } from "react";
import { Button, TextArea, useUnsavedText } from "../../shared";
import styles from "./Suggestions.module.css";

interface Props {
  /** Names this version of the suggestion. */
  of: string;
  input: string;
  onSave: (input: string) => void;
  onCancel: () => void;
}

/** Saving runs nothing: the card comes back with the new input and its own risk. */
export function Editor({ of, input, onSave, onCancel }: Props): ReactElement {
  const enter = /\r\n$|[\r\n]$/.exec(input)?.[0];
  const [typed, setText] = useUnsavedText(`suggestion ${of}`);
  const text = typed ?? input.slice(0, input.length - (enter?.length ?? 0));
  const [hasEnter, setHasEnter] = useState(enter !== undefined);
  const edited = text + (hasEnter ? (enter ?? "\r") : "");
  const save = (): void => void (edited && onSave(edited));
  const cancel = (): void => {
    setText(undefined);
    onCancel();
  };
  return (
    <>
      <TextArea
        autoFocus
        aria-label="Input"
        spellCheck={false}
        className={styles.input}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onDone={save}
      />
      <footer>
        <label className={styles.grow}>
          <input type="checkbox" checked={hasEnter} onChange={(event) => setHasEnter(event.target.checked)} />
          End with Enter
        </label>
        <Button onClick={cancel}>Cancel</Button>
        <Button variant="primary" keys="Ctrl+Enter" disabled={!edited} onClick={save}>
          Save
        </Button>
      </footer>
    </>
  );
}
