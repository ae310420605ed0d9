import type { KeyboardEvent } from "react";
import { toast, toastError } from "../../shared";

export function copy(text: string, what: string): void {
  navigator.clipboard.writeText(text).then(() => toast(`Copied the ${what}.`), toastError);
}

/** Ctrl+C, unless there is selected text for it to copy as usual. */
export function asksToCopy(event: KeyboardEvent): boolean {
  return event.key === "c" && (event.ctrlKey || event.metaKey) && !getSelection()?.toString();
}
