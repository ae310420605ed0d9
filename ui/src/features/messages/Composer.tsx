import { MessageSquare } from "lucide-react";
import { useEffect, useRef, type KeyboardEvent, type ReactElement, type ReactNode } from "react";
import { draftOf, navigation, prependDraft, setDraft, tryChangeOutbox, useDraft, useOutbox } from "../../data";
import type { Terminal } from "../../host";
import { Button, TextArea, useCommands } from "../../shared";
import { showText } from "../../shared/text";
import { Chips } from "./capabilities/Chips";
import { NO_CHOICES, setChoices, useChoices } from "./capabilities/choices";
import { ContextButtons } from "./capabilities/ContextButtons";
import { useMessagePreview } from "./capabilities/useMessagePreview";
import styles from "./Outbox.module.css";
import { useCompletion } from "./useCompletion";
import { useFileInput } from "./useFileInput";
import { useHistory } from "./useHistory";

/** A paste later than this after sending is no longer what the user is waiting for. */
const FOLLOW_MS = 6000;

interface Props {
  agent: Terminal;
  onReveal: () => void;
  isDocked?: boolean;
  /** What goes along with the message. */
  children: ReactNode;
}

export function Composer({ agent, onReveal, isDocked, children }: Props): ReactElement {
  const { id, session, activity } = agent;
  const text = useDraft(session);
  const isBehind = useOutbox(session, ({ queue }) => queue.some(({ terminal }) => terminal === id));
  const pasted = useOutbox(session, ({ queue }) => queue.find((it) => it.terminal === id && it.state === "pasted")?.id);
  const hasWaiting = useOutbox(session, ({ comments, notes }) => comments.length + notes.length > 0);
  const choices = useChoices(session);
  const preview = useMessagePreview(agent).value;
  const isEmpty = text.trim() === "" && !hasWaiting && choices.added.length === 0;
  const field = useRef<HTMLTextAreaElement>(null);
  const completion = useCompletion(session, field);
  const recall = useHistory(session);
  useFileInput(session, field);

  const write = (): void => {
    if (!isDocked) onReveal();
    field.current?.focus();
  };
  useCommands("Terminal", [
    { id: "go.message", title: "Write a message to the agent", icon: MessageSquare, keys: "Ctrl+Shift+M", run: write },
  ]);

  // The focus follows a message that is pasted at once. Later, it could carry the next message's keys to the agent.
  const sentAt = useRef(0);
  useEffect(() => {
    const isPrompt = Date.now() - sentAt.current < FOLLOW_MS && draftOf(session) === "";
    if (pasted === undefined || !isPrompt || document.activeElement !== field.current) return;
    if (!isDocked) return navigation.focusTerminal();
    // Revealing draws at once, which an effect may not.
    queueMicrotask(() => {
      onReveal();
      navigation.focusTerminal();
    });
  }, [pasted, session, isDocked, onReveal]);

  async function send(): Promise<void> {
    if (isEmpty) return;
    sentAt.current = Date.now();
    setDraft(session, "");
    setChoices(session, NO_CHOICES);
    if (await tryChangeOutbox(session, { type: "queue_with", terminal: id, text, choices })) return;
    prependDraft(session, text);
    setChoices(session, choices);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.shiftKey || event.ctrlKey || event.altKey || event.metaKey) return;
    if (completion.onKey(event.key) || recall(event.key, event.currentTarget)) event.preventDefault();
    else if (event.key === "Escape") (isDocked ? navigation.focusReview : navigation.focusTerminal)();
  }

  const waits = isBehind || activity === "working" || activity === "needs-you";
  return (
    <div className={styles.box}>
      {completion.list}
      <TextArea
        ref={field}
        aria-label="Message the agent"
        placeholder="Message the agent.  @ names a file, ↑ recalls"
        value={text}
        {...completion.fieldProps}
        onChange={(event) => {
          setDraft(session, event.target.value);
          completion.look();
        }}
        onKeyDown={onKeyDown}
        onDone={() => void send()}
      />
      <Chips agent={agent} preview={preview} />
      <div className={styles.foot}>
        {children}
        <span className={styles.hint}>
          {text !== "" &&
            activity === "unknown" &&
            `The last Enter is yours, in case ${showText(agent.title)} is asking something.`}
        </span>
        <ContextButtons agent={agent} preview={preview} />
        <Button
          keys="Ctrl+Enter"
          disabled={isEmpty}
          onClick={() => {
            field.current?.focus();
            void send();
          }}
        >
          {waits ? "Queue" : activity === "idle" ? "Send" : "Paste"}
        </Button>
      </div>
    </div>
  );
}
