import { X } from "lucide-react";
import type { ReactElement } from "react";
import { create } from "zustand";
import type { Terminal } from "../../host";
import { IconButton, Notice } from "../../shared";

/** The notice that was last put away, by terminal. */
const useDismissed = create<Record<string, string>>(() => ({}));

/** Says that an agent will ask about Belay's hooks, or is running without them. */
export function HookNotice({ terminal: { id, notice } }: { terminal: Terminal }): ReactElement | null {
  const dismissed = useDismissed((state) => state[id]);
  if (notice === null || notice === dismissed) return null;
  const dismiss = (): void => useDismissed.setState({ [id]: notice });
  return <Notice actions={<IconButton icon={X} label="Dismiss" onClick={dismiss} />}>{notice}</Notice>;
}
