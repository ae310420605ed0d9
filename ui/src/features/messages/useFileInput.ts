import { useEffect, type RefObject } from "react";
import { readClipboard } from "../../data";
import type { SessionId } from "../../host";
import { onFilesDropped } from "../../host/desktop";
import { toastError } from "../../shared";
import { quotePaths } from "../../shared/quotePaths";

/** Writes dropped files and a pasted image into the box as paths, as the terminal does. */
export function useFileInput(session: SessionId, field: RefObject<HTMLTextAreaElement | null>): void {
  useEffect(() => {
    const box = field.current;
    if (!box) return;
    const insert = (paths: string): void => {
      box.focus();
      box.setRangeText(paths, box.selectionStart, box.selectionEnd, "end");
      // React must hear of the edit as it would of typing, or it takes a later return to the old text for no change.
      box.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const onPaste = (event: ClipboardEvent): void => {
      if (event.clipboardData?.getData("text/plain")) return;
      event.preventDefault();
      readClipboard(session).then((paths) => paths !== "" && insert(paths), toastError);
    };
    box.addEventListener("paste", onPaste);
    const stopDrops = onFilesDropped(box, (paths) => insert(quotePaths(paths)));
    return () => {
      box.removeEventListener("paste", onPaste);
      stopDrops();
    };
  }, [session, field]);
}
