import * as Radix from "@radix-ui/react-toggle-group";
import type { ReactElement } from "react";
import styles from "./Segmented.module.css";

interface Props<Value extends string> {
  /** The group's accessible name. */
  label: string;
  value: Value;
  options: readonly { value: Value; label: string }[];
  onChange: (value: Value) => void;
}

export function Segmented<Value extends string>({ label, value, options, onChange }: Props<Value>): ReactElement {
  return (
    <Radix.Root
      type="single"
      className={styles.group}
      aria-label={label}
      value={value}
      onValueChange={(chosen) => chosen && onChange(chosen as Value)}
    >
      {options.map((option) => (
        <Radix.Item key={option.value} value={option.value} className={styles.option}>
          {option.label}
        </Radix.Item>
      ))}
    </Radix.Root>
  );
}
