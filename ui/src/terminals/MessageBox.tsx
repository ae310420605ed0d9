import { MessageSquare } from "lucide-react";
import { useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactElement } from "react";
import { showText, type Terminal } from "../engine";
import { Button, Spinner, toastError, useCommands } from "../shared";
import { cancelSending, isBusy, maySubmit, sendDraft, setDraft, useMessages } from "./messages";
import styles from "./Terminals.module.css";
import { focusTerminal } from "./views";

export function MessageBox({ terminal, onReveal }: { terminal: Terminal; onReveal: () => void }): ReactElement {
  const { id, session } = terminal;
  const text = useMessages((state) => state.drafts[session] ?? "");
  const waiting = useMessages((state) => state.waiting[id] ?? false);
  const [pasted, setPasted] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const name = showText(terminal.title);
  const submit = maySubmit(terminal);
  const held = waiting && isBusy(terminal);

  useCommands([
    {
      id: "go.message",
      group: "Terminal",
      title: "Write a message to the agent",
      icon: MessageSquare,
      keys: "Ctrl+Shift+M",
      run() {
        onReveal();
        field.current?.focus();
      },
    },
  ]);

  // The box grows over the terminal, not into it, so that the program is not resized while the user types.
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = "";
    if (text !== "") field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text]);

  async function send(): Promise<void> {
    if (waiting || text.trim() === "") return;
    const outcome = await sendDraft(terminal).catch(toastError);
    if (outcome !== "pasted") return;
    setPasted(true);
    if (box.current?.contains(document.activeElement)) focusTerminal();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") focusTerminal();
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void send();
  }

  useLayoutEffect(() => {
    if (!pasted) return;
    const forget = (): void => setPasted(false);
    window.addEventListener("keydown", forget, { capture: true });
    return () => window.removeEventListener("keydown", forget, { capture: true });
  }, [pasted]);

  let note = "";
  if (held) note = `Waiting until ${name} is ready…`;
  else if (pasted) note = "Pasted. Press Enter in the terminal to send it.";
  else if (text !== "" && !submit) note = `The last Enter is yours, in case ${name} is asking something.`;

  return (
    <div className={styles.messageRoom}>
      <div ref={box} className={styles.message}>
        <textarea
          ref={field}
          rows={1}
          aria-label="Message the agent"
          placeholder="Message the agent"
          readOnly={waiting}
          value={text}
          onChange={(event) => setDraft(session, event.target.value)}
          onKeyDown={onKeyDown}
        />
        <div className={styles.messageFoot}>
          {waiting && <Spinner size={11} />}
          <span role="status" className={styles.note} data-pasted={pasted || undefined}>
            {note}
          </span>
          {held && <Button onClick={() => cancelSending(id)}>Cancel</Button>}
          <Button
            keys="Ctrl+Enter"
            disabled={waiting || text.trim() === ""}
            onClick={() => {
              field.current?.focus();
              void send();
            }}
          >
            {submit ? "Send" : "Paste"}
          </Button>
        </div>
      </div>
    </div>
  );
}
