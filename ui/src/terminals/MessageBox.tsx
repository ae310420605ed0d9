import { MessageSquare } from "lucide-react";
import { useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactElement } from "react";
import { call, showText, type Terminal } from "../engine";
import { Button, Spinner, toastError, useCommands } from "../shared";
import { useTerminals } from "./store";
import styles from "./Terminals.module.css";
import { focusTerminal } from "./views";

export function MessageBox({ terminal, onReveal }: { terminal: Terminal; onReveal: () => void }): ReactElement {
  const { id, session, activity } = terminal;
  const text = useTerminals((state) => state.drafts[session] ?? "");
  const waiting = useTerminals((state) => state.sending[id] ?? false);
  const [pasted, setPasted] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const name = showText(terminal.title);
  // Unless the agent says that it is idle, it may be showing a question, which an Enter would answer.
  const submit = activity === "idle";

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

  function setText(draft: string): void {
    useTerminals.setState(({ drafts }) => ({ drafts: { ...drafts, [session]: draft } }));
  }

  async function send(): Promise<void> {
    if (waiting || text.trim() === "") return;
    const setWaiting = (value: boolean): void =>
      useTerminals.setState(({ sending }) => ({ sending: { ...sending, [id]: value } }));
    setWaiting(true);
    try {
      await call("send_message", { terminal: id, text, submit });
      setText("");
      setPasted(!submit);
      if (!submit && box.current?.contains(document.activeElement)) focusTerminal();
    } catch (thrown) {
      toastError(thrown);
    } finally {
      setWaiting(false);
    }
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
  if (waiting && (activity === "working" || activity === "needs-you")) note = `Waiting until ${name} is ready…`;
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
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <div className={styles.messageFoot}>
          {waiting && <Spinner size={11} />}
          <span role="status" className={styles.note} data-pasted={pasted || undefined}>
            {note}
          </span>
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
