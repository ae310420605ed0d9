import { ClipboardPaste, ListOrdered, MessageSquare, MessagesSquare, Undo2 } from "lucide-react";
import type { ReactElement } from "react";
import { isLive, navigation, tryChangeOutbox, useOutbox } from "../../data";
import type { Session, Terminal } from "../../host";
import { Button, count, IconButton, useCommands } from "../../shared";
import { openModal } from "../../shared/modal";
import { Composer } from "./Composer";
import styles from "./Outbox.module.css";
import { Queue } from "./Queue";
import { PASTE_KEYS, WaitingDialog } from "./WaitingDialog";

const PASTE = "Paste comments and reverts into the terminal";

interface Props {
  session: Session;
  /** The tab in front. */
  terminal: Terminal | undefined;
  onReveal: () => void;
  /** It is under the review, and the terminals are out of sight. */
  isDocked?: boolean;
}

/** All that waits to be said in a session and, under a running agent, the box for saying more. */
export function MessageBox({ session, terminal, onReveal, isDocked }: Props): ReactElement {
  const { comments, notes, queue, hooked } = useOutbox(session.id, (outbox) => outbox);
  const agent = terminal?.has_agent && isLive(terminal) ? terminal : undefined;
  const hasWaiting = comments.length + notes.length > 0;
  const isHooked = agent !== undefined && hooked.includes(agent.id);

  async function paste(): Promise<void> {
    if (!agent || !(await tryChangeOutbox(session.id, { type: "paste", terminal: agent.id }))) return;
    onReveal();
    navigation.focusTerminal();
  }
  const showWaiting = (): void => openModal(<WaitingDialog session={session.id} isHooked={isHooked} />);
  const showQueue = (): void => {
    if (!isDocked) onReveal();
    document.querySelector<HTMLElement>("[aria-label='Queued messages'] button")?.focus();
  };
  useCommands("Terminal", [
    { id: "outbox.show", title: "Show waiting comments and reverts", icon: MessagesSquare, run: showWaiting },
    {
      id: "outbox.paste",
      title: PASTE,
      icon: ClipboardPaste,
      keys: PASTE_KEYS,
      disabled: !agent || !hasWaiting,
      run: () => void paste(),
    },
    {
      id: "outbox.queue",
      title: "Go to the queued messages",
      icon: ListOrdered,
      disabled: queue.length === 0,
      run: showQueue,
    },
  ]);

  const waiting = hasWaiting && (
    <>
      {comments.length > 0 && (
        <Button icon={MessageSquare} className={styles.chip} onClick={showWaiting}>
          {count(comments.length, "comment")}
        </Button>
      )}
      {notes.length > 0 && (
        <Button icon={Undo2} className={styles.chip} onClick={showWaiting}>
          {count(notes.length, "revert")}
        </Button>
      )}
      {agent && !isHooked && (
        <IconButton icon={ClipboardPaste} label={PASTE} keys={PASTE_KEYS} onClick={() => void paste()} />
      )}
    </>
  );
  return (
    <>
      <Queue session={session} agent={agent} />
      {agent && (
        // It outlasts its box: were it replaced, WebKit would style every terminal above it again.
        <div className={isDocked ? styles.docked : styles.room}>
          <Composer key={agent.id} agent={agent} onReveal={onReveal} isDocked={isDocked}>
            {waiting}
          </Composer>
        </div>
      )}
      {!agent && waiting && (
        <div className={styles.strip}>
          {waiting}
          <span className={styles.hint}>For your next message to an agent</span>
        </div>
      )}
    </>
  );
}
