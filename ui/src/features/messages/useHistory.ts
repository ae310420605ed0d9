import { useRef } from "react";
import { draftOf, setDraft } from "../../data";
import { call, type SessionId } from "../../host";
import { toastError } from "../../shared";

/**
 * Steps through earlier messages, and says whether it took the key. It only replaces an empty box or a message that it
 * put there itself, so it never costs the user a word.
 */
export function useHistory(session: SessionId): (key: string, field: HTMLTextAreaElement) => boolean {
  const shown = useRef<{ history: string[]; at: number }>({ history: [], at: -1 });

  function show(history: string[], at: number): void {
    shown.current = { history, at };
    setDraft(session, history[at] ?? "");
  }

  return (key, { value, selectionStart, selectionEnd }) => {
    const { history, at } = shown.current;
    if (key === "ArrowUp" && value === "") {
      call("get_draft", { session }).then((draft) => draftOf(session) === "" && show(draft.history, 0), toastError);
      return true;
    }
    if (value !== history[at]) return false;
    const isOlder =
      key === "ArrowUp" && (selectionStart === value.length || !value.slice(0, selectionStart).includes("\n"));
    const isNewer = key === "ArrowDown" && !value.slice(selectionEnd).includes("\n");
    if (isOlder || isNewer) show(history, Math.min(at + (isOlder ? 1 : -1), history.length - 1));
    return isOlder || isNewer;
  };
}
