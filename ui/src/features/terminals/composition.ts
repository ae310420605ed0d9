import type { Terminal as Xterm } from "@xterm/xterm";

/** The key code of a press that an input method has taken. */
const TAKEN = 229;

export function isForInputMethod(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === TAKEN;
}

/**
 * Sends what an input method commits, once. xterm.js works that out on timers from how its text area has changed, and
 * with WebKitGTK, which ends compositions that it never began, it sends earlier phrases again. Here the events say
 * what was committed, and the text area is kept empty so that xterm.js finds nothing to send. It must not be given
 * the keys for which `isForInputMethod` holds.
 */
export function takeOverComposition(xterm: Xterm, around: HTMLElement): void {
  let keyWasTaken = false;
  const empty = (): void => void (xterm.textarea && (xterm.textarea.value = ""));
  const early = { capture: true };

  around.addEventListener("keydown", (event) => (keyWasTaken = isForInputMethod(event)), early);
  around.addEventListener(
    "compositionend",
    ({ data }) => {
      if (data) xterm.input(data);
      empty();
    },
    early,
  );
  around.addEventListener(
    "input",
    (event) => {
      if (!(event instanceof InputEvent) || event.isComposing) return;
      // Punctuation is often committed with no composition.
      if (keyWasTaken && event.inputType === "insertText" && event.data) {
        event.stopPropagation();
        xterm.input(event.data);
      }
      if (keyWasTaken || event.inputType === "insertFromComposition") empty();
    },
    early,
  );
}
