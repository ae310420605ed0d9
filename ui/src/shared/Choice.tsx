import type { ReactElement, ReactNode } from "react";
import styles from "./Choice.module.css";

interface Props {
  /** Makes it one of a group of radio buttons, rather than a checkbox. */
  group?: string;
  checked: boolean;
  note?: ReactNode;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

export function Choice({ group, note, checked, onChange, children }: Props): ReactElement {
  return (
    <label className={styles.choice}>
      <input
        checked={checked}
        type={group ? "radio" : "checkbox"}
        name={group}
        onChange={({ target }) => onChange(target.checked)}
      />
      <span>
        {children}
        {note && <span className={styles.note}>{note}</span>}
      </span>
    </label>
  );
}
