import clsx from "clsx";
import { Search, X } from "lucide-react";
import type { ComponentProps, KeyboardEvent, ReactElement, ReactNode } from "react";
import styles from "./Field.module.css";

interface Props extends Omit<ComponentProps<"input">, "onChange" | "value"> {
  value: string;
  onChange: (value: string) => void;
}

export function TextField({ onChange, mono, className, ...rest }: Props & { mono?: boolean }): ReactElement {
  return (
    <input
      spellCheck={false}
      autoComplete="off"
      {...rest}
      className={clsx(styles.text, mono && styles.mono, className)}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

/** Escape empties it. The placeholder is also its accessible name. */
export function SearchField({ value, onChange, onKeyDown, className, ...rest }: Props): ReactElement {
  const clearOnEscape = (event: KeyboardEvent<HTMLInputElement>): void => {
    if (event.key !== "Escape" || value === "") return onKeyDown?.(event);
    event.stopPropagation();
    onChange("");
  };
  return (
    <label className={clsx(styles.search, className)}>
      <Search size={13} />
      <input
        role="searchbox"
        aria-label={rest.placeholder}
        spellCheck={false}
        {...rest}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={clearOnEscape}
      />
      {value !== "" && (
        <button type="button" aria-label="Clear" tabIndex={-1} onClick={() => onChange("")}>
          <X size={13} />
        </button>
      )}
    </label>
  );
}

interface LabelledProps {
  /** The id of the control among the children. */
  id?: string;
  label: string;
  isOptional?: boolean;
  children: ReactNode;
}

export function Labelled({ id, label, isOptional, children }: LabelledProps): ReactElement {
  return (
    <div className={styles.labelled}>
      <label htmlFor={id}>
        {label} {isOptional && <span>optional</span>}
      </label>
      {children}
    </div>
  );
}
