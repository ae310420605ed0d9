import type { ReactElement } from "react";
import type { ContextPart, Terminal } from "../../../host";
import { Button, count, Dialog, ErrorNotice, formatNumber, Spinner, WarningCard } from "../../../shared";
import { closeModal, openModal } from "../../../shared/modal";
import { showText } from "../../../shared/text";
import { setChoice } from "./choices";
import { iconOf, isOptional, NO_RECALL, showExactly, tokens } from "./describe";
import styles from "./Dialogs.module.css";
import { useMessagePreview } from "./useMessagePreview";

export function openMessage(agent: Terminal): void {
  openModal(<MessageDialog agent={agent} />);
}

function MessageDialog({ agent }: { agent: Terminal }): ReactElement {
  const { value: preview, error } = useMessagePreview(agent);
  return (
    <Dialog
      title="What will be sent"
      description={`To ${showText(agent.title)}, if it went now. ${NO_RECALL}`}
      width={720}
      actions={[{ label: "Done", autoFocus: true, onClick: closeModal }]}
    >
      <div className={styles.stack}>
        {error ? <ErrorNotice error={error} /> : !preview && <Spinner />}
        {preview?.problem && <WarningCard>{preview.problem}</WarningCard>}
        {preview && preview.parts.length > 0 && (
          <ul aria-label="Parts" className={styles.list}>
            {preview.parts.map((part) => (
              <Part key={part.id} part={part} session={agent.session} />
            ))}
          </ul>
        )}
        {preview && (
          <>
            <pre role="region" aria-label="The exact text" tabIndex={0} className={styles.exact}>
              {showExactly(preview.text) || "Nothing yet. Write a message in the box."}
            </pre>
            <p className={styles.dim}>
              {tokens(preview.tokens)} in all. What Belay adds takes {formatNumber(preview.spent)} of a budget of{" "}
              {count(preview.budget, "token")}.
            </p>
          </>
        )}
      </div>
    </Dialog>
  );
}

function Part({ part, session }: { part: ContextPart; session: string }): ReactElement {
  const { id, name, reason, note, status } = part;
  const [Icon, isRemoved] = [iconOf(id), status === "removed"];
  return (
    <li className={styles.row} data-idle={part.tokens === 0 || undefined}>
      <Icon size={14} />
      <div>
        <b>{showText(name)}</b>
        <p className={styles.dim}>{isRemoved ? "You removed it." : showText(`${reason} ${note ?? ""}`)}</p>
      </div>
      <span className={styles.amount}>{part.tokens > 0 ? tokens(part.tokens) : "Not sent"}</span>
      {isOptional(part) && (
        <Button onClick={() => setChoice(session, id, isRemoved)}>{isRemoved ? "Add" : "Remove"}</Button>
      )}
    </li>
  );
}
