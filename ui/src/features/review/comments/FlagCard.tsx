import type { ReactElement } from "react";
import { agentInFront, changeOutbox, findSession, flagLabel, type Anchor } from "../../../data";
import type { Flag } from "../../../host";
import { Button, Pill, TextWithCode, toast, toastError, useAction } from "../../../shared";
import { showText } from "../../../shared/text";
import { useSessionReview } from "../state/context";
import styles from "./Comments.module.css";
import { useFileComments } from "./LineComments";

/** Why a line is worth a look. Asking leaves a comment on it, and sends that at once if an agent is there. */
export function FlagCard({ flag, anchor }: { flag: Flag; anchor: () => Anchor }): ReactElement {
  const { model } = useSessionReview();
  const { run, busy } = useAction();
  const { session, ...at } = anchor();
  // It holds none of the file's text, which only the quote may carry, past the redactor.
  const text = `This was flagged as “${flag.code}”. Why is it so? Put it right if it was not meant.`;
  const isAsked = useFileComments(session, at.path ?? "", Boolean(model.scope)).some(
    (comment) => comment.text === text && comment.anchor.quote === at.quote,
  );
  const ask = async (): Promise<void> => {
    await changeOutbox(session, { type: "add_comment", anchor: at, text });
    const found = findSession(session);
    const agent = found && agentInFront(found);
    if (!agent) return toast("No agent is running, so the question goes with your next message.");
    await changeOutbox(session, { type: "queue", terminal: agent.id, text: "Please answer my review comments." });
  };
  return (
    <div role="note" className={styles.card} data-flag={flag.code}>
      <div className={styles.body}>
        <p>
          <Pill tone="accent" className={styles.label}>
            <TextWithCode text={showText(flagLabel(flag))} />
          </Pill>{" "}
          <TextWithCode text={showText(flag.message)} />
        </p>
      </div>
      <div className={styles.actions}>
        <Button disabled={busy || isAsked} onClick={() => run(() => ask().catch(toastError))}>
          {isAsked ? "Asked" : "Ask the agent why"}
        </Button>
      </div>
    </div>
  );
}
