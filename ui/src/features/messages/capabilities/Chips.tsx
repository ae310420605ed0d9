import { Check, Plus, ScanSearch, ShieldQuestionMark, TriangleAlert, X } from "lucide-react";
import type { ReactElement } from "react";
import { useSelectedSession } from "../../../data";
import type { ContextPart, MessagePreview, Terminal } from "../../../host";
import { Tooltip } from "../../../shared";
import { showText } from "../../../shared/text";
import { focusBox } from "../focus";
import { askToApprove } from "./ApproveDialog";
import styles from "./Chips.module.css";
import { setChoice } from "./choices";
import { iconOf, isFromReview, isOptional, tokens } from "./describe";
import { openMessage } from "./MessageDialog";
import { askToProbe } from "./ProbeDialog";

/** What goes with the message in the box, then what could. */
export function Chips({ agent, preview }: { agent: Terminal; preview?: MessagePreview }): ReactElement | null {
  const folder = useSelectedSession()?.workspace;
  if (!preview) return null;
  const { parts, suggestions, programs, problem } = preview;
  const going = parts.filter(({ id, status }) => status !== "removed" && !(isFromReview(id) && status === "whole"));
  const removed = parts.filter(({ status }) => status === "removed");
  if (going.length + removed.length + suggestions.length + programs.length === 0 && !problem) return null;
  const change = (id: string, isWanted: boolean): void => {
    setChoice(agent.session, id, isWanted);
    focusBox();
  };
  return (
    <ul aria-label="With this message" className={styles.chips}>
      {going.map((part) =>
        part.needs_approval && folder ? (
          <li key={part.id} className={styles.chip} data-status="offered">
            <Tooltip label={`${showText(part.reason)} ${part.note ?? ""}`}>
              <button type="button" onClick={() => askToApprove(folder, part.id)}>
                <ShieldQuestionMark size={12} />
                <span>Approve {showText(part.name)}…</span>
              </button>
            </Tooltip>
          </li>
        ) : (
          <Chip key={part.id} part={part} onOpen={() => openMessage(agent)} onRemove={() => change(part.id, false)} />
        ),
      )}
      {[...removed, ...suggestions].map(({ id, name, reason }) => (
        <li key={id} className={styles.chip} data-status="offered">
          <Tooltip label={showText(reason)}>
            <button type="button" aria-label={`Add ${showText(name)}`} onClick={() => change(id, true)}>
              <Plus size={12} />
              <span>{showText(name)}</span>
            </button>
          </Tooltip>
        </li>
      ))}
      {programs.map((program) => (
        <li key={program.name} className={styles.chip} data-status="offered">
          <button type="button" onClick={() => askToProbe(program)}>
            <ScanSearch size={12} />
            <span>Probe {program.name}…</span>
          </button>
        </li>
      ))}
      {problem && (
        <li className={styles.chip} data-status="known">
          <Tooltip label={problem}>
            <button type="button" onClick={() => openMessage(agent)}>
              <TriangleAlert size={12} />
              <span>No embeddings</span>
            </button>
          </Tooltip>
        </li>
      )}
    </ul>
  );
}

interface ChipProps {
  part: ContextPart;
  onOpen: () => void;
  onRemove: () => void;
}

const REMARKS = { whole: "", shortened: "shortened", known: "agent has it", left_out: "left out", removed: "" };

function Chip({ part, onOpen, onRemove }: ChipProps): ReactElement {
  const { id, name, reason, status, note, tokens: amount } = part;
  const Icon = status === "known" ? Check : status === "left_out" ? TriangleAlert : iconOf(id);
  const remark = isFromReview(id) ? (status === "left_out" ? "will wait" : "some will wait") : REMARKS[status];
  return (
    <li className={styles.chip} data-status={status}>
      <Tooltip label={`${showText(reason)} ${note ?? tokens(amount)}`}>
        <button type="button" onClick={onOpen}>
          <Icon size={12} />
          <span>{showText(name)}</span>
          {remark && <small>{remark}</small>}
        </button>
      </Tooltip>
      {isOptional(part) && (
        <button type="button" aria-label={`Remove ${showText(name)}`} onClick={onRemove}>
          <X size={12} />
        </button>
      )}
    </li>
  );
}
