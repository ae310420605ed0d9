import { Clock, CornerDownLeft, Pause, Pencil, X } from "lucide-react";
import type { ReactElement } from "react";
import { prependDraft, tryChangeOutbox, useOutbox } from "../../data";
import type { QueuedMessage, Session, Terminal } from "../../host";
import { Button, IconButton, TextArea, toast, useUnsavedText } from "../../shared";
import { showText } from "../../shared/text";
import { focusBox } from "./focus";
import styles from "./Outbox.module.css";

interface Props {
  session: Session;
  /** The running agent in front, to which a held message can be sent. */
  agent: Terminal | undefined;
}

export function Queue({ session, agent }: Props): ReactElement | null {
  const queue = useOutbox(session.id, (outbox) => outbox.queue);
  // One that goes straight through would only make the terminal jump.
  const shown = queue.filter((message) => queue.length > 1 || !isSentAtOnce(message, session));
  if (shown.length === 0) return null;
  return (
    <ol aria-label="Queued messages" className={styles.queue}>
      {shown.map((message) => (
        <Row key={message.id} message={message} session={session} agent={agent} />
      ))}
    </ol>
  );
}

function Row({ message, session, agent }: Props & { message: QueuedMessage }): ReactElement {
  const { id, text, attached, state } = message;
  const [edited, setEdited] = useUnsavedText(`queued ${id}`);
  const isInTerminal = state === "sending" || state === "pasted";
  const Icon = isInTerminal ? CornerDownLeft : state === "held" || state === "paused" ? Pause : Clock;
  const target = message.terminal ?? agent?.id;
  const sendLabel = { held: `Send to ${showText(agent?.title ?? "")}`, paused: "Resume", behind_typing: "Send anyway" }[
    state as string
  ];

  async function edit(): Promise<void> {
    if (await tryChangeOutbox(session.id, { type: "pause", id })) setEdited(text);
  }

  async function save(text: string): Promise<void> {
    if (!(await tryChangeOutbox(session.id, { type: "edit", id, text }))) return;
    setEdited(undefined);
    focusBox();
  }

  async function cancel(): Promise<void> {
    await save(text);
    if (!edited || edited === text) return;
    toast("The message stays as it was", {
      label: "Put your edit in the box",
      run: () => prependDraft(session.id, edited),
    });
  }

  async function remove(): Promise<void> {
    if (!(await tryChangeOutbox(session.id, { type: "remove", id }))) return;
    focusBox();
    const run = (): void => prependDraft(session.id, [text, attached].filter(Boolean).join("\n\n"));
    if (!isInTerminal && (text || attached)) toast("Removed the message", { label: "Put it in the box", run });
  }

  if (edited !== undefined) {
    return (
      <li className={styles.editing}>
        <TextArea
          autoFocus
          aria-label="Queued message"
          value={edited}
          onChange={(event) => setEdited(event.target.value)}
          onKeyDown={(event) => event.key === "Escape" && void cancel()}
          onDone={() => void save(edited)}
        />
        <span className={styles.hint}>It waits while you edit.</span>
        <Button variant="quiet" onClick={() => void cancel()}>
          Cancel
        </Button>
        <Button keys="Ctrl+Enter" onClick={() => void save(edited)}>
          Save
        </Button>
      </li>
    );
  }
  return (
    <li className={styles.queued} data-state={state}>
      <Icon size={13} />
      <div className={styles.words}>
        <div title={[text, attached].join("\n\n").trim().slice(0, 2000)}>
          {text.slice(0, 500) || "Your comments and reverts"}
        </div>
        <div role="status">
          {reason(message, session)}
          {state === "held" && text && attached && " Comments and reverts are attached."}
        </div>
      </div>
      {sendLabel && target !== undefined && (
        <Button onClick={() => void tryChangeOutbox(session.id, { type: "send", id, terminal: target }).then(focusBox)}>
          {sendLabel}
        </Button>
      )}
      {!isInTerminal && <IconButton icon={Pencil} label="Edit the message" onClick={() => void edit()} />}
      <IconButton
        icon={X}
        label={isInTerminal ? "Stop waiting for the Enter" : "Remove the message"}
        onClick={() => void remove()}
      />
    </li>
  );
}

function isSentAtOnce({ state, terminal }: QueuedMessage, { terminals }: Session): boolean {
  const activity = terminals.find(({ id }) => id === terminal)?.activity;
  return state === "sending" || (state === "waiting" && (activity === "idle" || activity === "unknown"));
}

function reason({ state, terminal, refusal }: QueuedMessage, { terminals }: Session): string {
  const agent = terminals.find(({ id }) => id === terminal);
  const name = showText(agent?.title ?? "the agent");
  switch (state) {
    case "waiting":
      if (agent?.activity === "needs-you") return `Waits until you have answered ${name}.`;
      return agent?.activity === "working" ? `Waits until ${name} has finished.` : "Waits for the message before it.";
    case "behind_typing":
      return "Waits for you: the terminal may hold unsent text.";
    case "paused":
      return "Paused for editing.";
    case "sending":
      return `Going to ${name}…`;
    case "pasted":
      return "Pasted. Press Enter in the terminal to send it.";
    case "held":
      return refusal ?? "Not sent: its agent stopped first.";
  }
}
