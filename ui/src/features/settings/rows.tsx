import { useEffect, useEffectEvent, useState, type ReactElement, type ReactNode } from "react";
import { call } from "../../host";
import { ErrorNotice, Segmented, TextField, TextWithCode, toastError } from "../../shared";
import styles from "./Settings.module.css";
import { useSetting } from "./useSetting";

interface Props {
  /** The setting's name in the file. */
  name: string;
  label: string;
  help?: string;
}

interface RowProps extends Props {
  error?: unknown;
  children: ReactNode;
}

export function Row({ name, label, help, error, children }: RowProps): ReactElement {
  return (
    <div className={styles.row}>
      <div>
        <label htmlFor={name} title={name}>
          {label}
        </label>
        {help && (
          <p id={`${name}-help`} className={styles.help}>
            <TextWithCode text={help} />
          </p>
        )}
      </div>
      <div className={styles.control}>{children}</div>
      {error !== undefined && <ErrorNotice error={error} />}
    </div>
  );
}

function describing({ name, help }: Props): { id: string; "aria-describedby": string | undefined } {
  return { id: name, "aria-describedby": help && `${name}-help` };
}

/** Saves on Enter, and when the focus or the row leaves. Emptied, it has its default. A unit makes it a number. */
export function TextRow({ placeholder, unit, ...row }: Props & { placeholder?: string; unit?: string }): ReactElement {
  const { value, usual, locked, error, save, forgetError } = useSetting(row.name);
  const [draft, setDraft] = useState<{ text: string; over: string }>();
  // What is typed gives way once the setting changes, here or in the file.
  if (draft && draft.over !== value) setDraft(undefined);

  const wanted = draft ? draft.text.trim() || usual : value;

  function commit(): void {
    if (wanted === value) setDraft(undefined);
    else save(wanted);
  }
  // A field that is removed hears no blur. A refusal that the row has shown is not repeated.
  const leave = useEffectEvent(() => {
    if (wanted !== value && error === undefined)
      call("set_setting", { key: row.name, value: wanted }).catch(toastError);
  });
  useEffect(() => () => leave(), []);
  return (
    <Row {...row} error={draft && error}>
      <TextField
        {...describing(row)}
        mono={!unit}
        className={unit && styles.number}
        inputMode={unit ? "numeric" : undefined}
        placeholder={placeholder ?? usual}
        disabled={locked}
        aria-invalid={draft !== undefined && error !== undefined}
        value={draft?.text ?? value}
        onChange={(text) => {
          setDraft({ text, over: value });
          forgetError();
        }}
        onBlur={commit}
        onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && commit()}
      />
      {unit && <span className={styles.unit}>{unit}</span>}
    </Row>
  );
}

export function SwitchRow(row: Props): ReactElement {
  const { value, locked, error, save } = useSetting(row.name);
  const isOn = value === "true";
  return (
    <Row {...row} error={error}>
      <button
        {...describing(row)}
        role="switch"
        aria-checked={isOn}
        className={styles.switch}
        disabled={locked}
        onClick={() => save(String(!isOn))}
      />
    </Row>
  );
}

export function ChoiceRow({ options, ...row }: Props & { options: { value: string; label: string }[] }): ReactElement {
  const { value, locked, error, save } = useSetting(row.name);
  return (
    <Row {...row} error={error}>
      <fieldset disabled={locked}>
        <Segmented label={row.label} value={value} options={options} onChange={(chosen) => save(chosen)} />
      </fieldset>
    </Row>
  );
}
