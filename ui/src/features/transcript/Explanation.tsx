import { useMemo, type ReactElement } from "react";
import { RenderedMessage } from "../../formats";
import type { SessionId } from "../../host";
import { showLines } from "../../shared/text";
import { useRenderedMessages } from "./useRenderedMessages";
import { useTranscript } from "./useTranscript";

interface Props {
  session: SessionId;
  turn: number;
  className?: string;
}

/** What the agent said last in a turn, if that was recorded. */
export function Explanation({ session, turn, className }: Props): ReactElement | undefined {
  const messages = useTranscript(session).value?.messages;
  const reply = useMemo(
    () => messages?.findLast((each) => each.turn === turn && each.kind === "reply"),
    [messages, turn],
  );
  const html = useRenderedMessages(reply ? [reply.id] : [])[reply?.id ?? 0];
  return (
    reply && (
      <section aria-label="The agent’s explanation" className={className} tabIndex={0}>
        {html ? <RenderedMessage html={html} /> : showLines(reply.text)}
      </section>
    )
  );
}
