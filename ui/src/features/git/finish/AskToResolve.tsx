import { useRef, type ReactElement } from "react";
import { agentInFront, prependDraft, tryChangeOutbox } from "../../../data";
import type { OsText, Session } from "../../../host";
import { Button, toast } from "../../../shared";
import { closeModal } from "../../../shared/modal";
import { showPath } from "../../../shared/text";

interface Props {
  session: Session;
  target: string;
  paths: OsText[];
}

/** With no agent running, the request waits in the message box for the next one. */
export function AskToResolve({ session, target, paths }: Props): ReactElement {
  const asking = useRef(false);
  async function ask(): Promise<void> {
    if (asking.current) return;
    asking.current = true;
    const where = paths.length > 0 ? ` in ${paths.slice(0, 20).map(showPath).join(", ")}` : "";
    const text = `Merge the branch ${target} into this one, resolve the conflicts${where} so that both sides' intent is kept, and commit the merge.`;
    const agent = agentInFront(session);
    if (!agent) prependDraft(session.id, text);
    asking.current = !agent || (await tryChangeOutbox(session.id, { type: "queue", terminal: agent.id, text }));
    if (!asking.current) return;
    closeModal();
    toast(
      agent
        ? "The request is queued for the agent. Review its merge, then finish again."
        : "Start an agent: the request waits in its message box.",
    );
  }
  return (
    <Button autoFocus onClick={() => void ask()}>
      Ask the agent to resolve it
    </Button>
  );
}
