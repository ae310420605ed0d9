import { useEffect, useState } from "react";
import { useDraft, useEngineQuery, type QueryResult } from "../../../data";
import type { MessagePreview, Terminal } from "../../../host";
import { useChoices } from "./choices";

/** A word that is half typed may name something that the whole word does not. */
const PAUSE_MS = 150;

/** What the message in the box would be, were it sent to this agent now. */
export function useMessagePreview({ id: terminal, session }: Terminal): QueryResult<MessagePreview> {
  const draft = useDraft(session);
  const choices = useChoices(session);
  const [debounced, setDebounced] = useState(draft);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(draft), draft === "" ? 0 : PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  const text = draft === "" ? "" : debounced;
  return useEngineQuery("preview_message", { terminal, text, choices }, { session, keepPrevious: true });
}
