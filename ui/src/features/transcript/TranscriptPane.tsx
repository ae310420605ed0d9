import { MessagesSquare } from "lucide-react";
import type { KeyboardEvent, ReactElement } from "react";
import { bringToFront, navigation } from "../../data";
import type { Session } from "../../host";
import { Button, EmptyState, ErrorNotice, ErrorState, Loading, Notice } from "../../shared";
import { showText } from "../../shared/text";
import { MessageList } from "./MessageList";
import { hasOnlyPrompts } from "./rows";
import styles from "./Transcript.module.css";
import { useTranscript } from "./useTranscript";

interface Props {
  session: Session;
  onClose: () => void;
}

export function TranscriptPane({ session: { id: session, terminals }, onClose }: Props): ReactElement {
  const asking = terminals.find(({ activity }) => activity === "needs-you");
  const { value: transcript, error, refresh } = useTranscript(session);
  const closeOnEscape = (event: KeyboardEvent<HTMLElement>): void => {
    const inside = event.target instanceof Node && event.currentTarget.contains(event.target);
    if (event.key === "Escape" && inside && !event.defaultPrevented) onClose();
  };
  return (
    <section aria-label="Transcript" className={styles.pane} onKeyDown={closeOnEscape}>
      {!transcript &&
        (error ? <ErrorState error={error} onRetry={refresh} /> : <Loading label="Reading the transcript" />)}
      {transcript && error && <ErrorNotice error={error} onRetry={refresh} />}
      {transcript && hasOnlyPrompts(transcript) && (
        <Notice>
          This agent gives Belay only its prompts. Replies and tool calls come through hooks, so without those read them
          in the terminal.
        </Notice>
      )}
      {transcript && (
        <MessageList session={session} transcript={transcript}>
          <EmptyState icon={MessagesSquare} title="Nothing has been said yet">
            Prompts, replies and tool calls appear here, turn by turn, with the files that each turn changed.
          </EmptyState>
        </MessageList>
      )}
      {asking && (
        <Notice
          tone="warning"
          actions={
            <Button
              onClick={() => {
                bringToFront(asking);
                requestAnimationFrame(navigation.focusTerminal);
              }}
            >
              Show the terminal
            </Button>
          }
        >
          <span>{showText(asking.title)} needs you.</span>
        </Notice>
      )}
    </section>
  );
}
