import type { ComponentProps, KeyboardEvent, ReactElement } from "react";
import styles from "./Form.module.css";

/** A column of fields. Submitting it loads no page, and does not submit a form that its dialog was opened from. */
export function Form({ onSubmit, ...rest }: ComponentProps<"form"> & { onSubmit: () => void }): ReactElement {
  return (
    <form
      className={styles.form}
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onSubmit();
      }}
    />
  );
}

/** In a text area or on a radio button, where Enter would not submit the form by itself. */
export function submitOnEnter(event: KeyboardEvent<HTMLInputElement | HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
