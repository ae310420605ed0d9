import { Check, Copy } from "lucide-react";
import { useState, type KeyboardEvent, type ReactElement } from "react";
import { Button, toastError } from "../../shared";

/** Ctrl+C, unless there is selected text for it to copy as usual. */
export function asksToCopy(event: KeyboardEvent): boolean {
  return event.key === "c" && (event.ctrlKey || event.metaKey) && !getSelection()?.toString();
}

/** Confirms in place: a toast would push out the offer to undo a decision. */
export function CopyButton({ text, label }: { text: string; label: string }): ReactElement {
  const [copied, setCopied] = useState<string>();
  return (
    <Button
      variant="quiet"
      icon={copied === text ? Check : Copy}
      aria-label={copied === text ? "Copied" : undefined}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text), toastError)}
      onBlur={() => setCopied(undefined)}
    >
      {label}
    </Button>
  );
}
