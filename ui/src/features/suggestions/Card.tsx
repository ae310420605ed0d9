import { ChevronLeft, ChevronRight, TriangleAlert } from "lucide-react";
import { useRef, useState, type KeyboardEvent, type ReactElement, type RefObject } from "react";
import { bringToFront, findTerminal, navigation, refreshSessions } from "../../data";
import { call, type InputRisk, type Suggestion, type SuggestionChoice } from "../../host";
import { Button, IconButton, Keys, Pill, toastError, type Tone } from "../../shared";
import { Details } from "./Details";
import { Editor } from "./Editor";
import styles from "./Suggestions.module.css";
import { useIsStable } from "./useIsStable";

const RISKS: Record<InputRisk, { label: string; tone: Tone }> = {
  safe: { label: "Safe", tone: "add" },
  caution: { label: "Caution", tone: "accent" },
  dangerous: { label: "Dangerous", tone: "del" },
};

interface Props {
  ref: RefObject<HTMLElement | null>;
  suggestion: Suggestion;
  index: number;
  total: number;
  onStep: (by: number) => void;
  refresh: () => Promise<void>;
}

export function Card({ ref: card, suggestion, index, total, onStep, refresh }: Props): ReactElement {
  const { id, version, input, risk, warnings } = suggestion;
  // Each holds the suggestion's id, and so resets when the card shows another.
  const [editing, setEditing] = useState<string>();
  const [confirming, setConfirming] = useState<string>();
  const [readToEnd, setReadToEnd] = useState<string>();
  const [isBusy, setBusy] = useState(false);
  const [isConfirming, isRead] = [confirming === id + version, readToEnd === id + input];
  const isStable = useIsStable(card, `${id} ${version} ${isConfirming} ${editing}`) && !isBusy;
  const mayApprove = isStable && isRead;
  const wasPressedEarly = useRef(false);
  const verb = /[\r\n]/.test(input) ? "Run" : "Type";

  async function decide(choice: SuggestionChoice): Promise<void> {
    setBusy(true);
    try {
      const { shell } = await call("decide_suggestion", { id, choice });
      if (choice.type === "edit") stopEditing();
      else if (total === 1 && card.current?.contains(document.activeElement)) navigation.focusTerminal();
      if (choice.type === "approve" && shell !== null) {
        await refreshSessions();
        const terminal = findTerminal(shell);
        if (terminal) bringToFront(terminal);
      }
    } catch (thrown) {
      toastError(thrown);
    }
    await refresh();
    setBusy(false);
  }

  function approve(): void {
    const isTooEarly = !mayApprove || wasPressedEarly.current;
    wasPressedEarly.current = false;
    if (isTooEarly) return;
    if (risk === "dangerous" && !isConfirming) setConfirming(id + version);
    else void decide({ type: "approve", version, is_confirmed: isConfirming });
  }

  function stopEditing(): void {
    card.current?.focus();
    setEditing(undefined);
  }

  function onKeyDown(event: KeyboardEvent): void {
    wasPressedEarly.current = event.repeat || !mayApprove;
    if (event.key === "Escape") {
      if (editing === id) stopEditing();
      else if (isConfirming) setConfirming(undefined);
      else navigation.focusTerminal();
    } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && editing !== id) {
      event.preventDefault();
      if (!isConfirming) approve();
    }
  }

  return (
    <section
      ref={card}
      aria-label="Suggestion"
      aria-busy={!isStable}
      tabIndex={-1}
      data-risk={risk}
      className={styles.card}
      onKeyDown={onKeyDown}
      onPointerDown={() => (wasPressedEarly.current = !mayApprove)}
    >
      <header>
        <h2 aria-live="polite">
          {suggestion.agent} suggests, for your shell{suggestion.was_edited && <span> · edited by you</span>}
        </h2>
        <span className={styles.shortcut}>
          <Keys keys="Ctrl+Shift+A" />
        </span>
        {total > 1 && (
          <div className={styles.pages}>
            <IconButton icon={ChevronLeft} label="Previous suggestion" onClick={() => onStep(-1)} />
            {index + 1} of {total}
            <IconButton icon={ChevronRight} label="Next suggestion" onClick={() => onStep(1)} />
          </div>
        )}
        {editing !== id && <Pill tone={RISKS[risk].tone}>{RISKS[risk].label}</Pill>}
      </header>
      {editing === id ? (
        <Editor
          key={id}
          of={`${id} ${version}`}
          input={input}
          onSave={(edited) => void decide({ type: "edit", input: edited })}
          onCancel={stopEditing}
        />
      ) : (
        <>
          <Details key={id + input} suggestion={suggestion} onRead={() => setReadToEnd(id + input)} />
          {warnings.map((warning) => (
            <p key={warning} role="status" className={styles.warning}>
              <TriangleAlert size={14} />
              {warning}
            </p>
          ))}
          <footer>
            {isConfirming ? (
              <>
                <strong role="alert" className={styles.grow}>
                  Belay may not be able to take this back.
                </strong>
                <Button variant="danger" aria-disabled={!mayApprove} onClick={approve}>
                  {verb} it anyway
                </Button>
              </>
            ) : (
              <>
                <span className={styles.grow}>
                  {isRead ? risk === "safe" && "Only reads." : "Scroll to the end first."}
                </span>

                <Button aria-disabled={!isStable} onClick={() => isStable && void decide({ type: "deny" })}>
                  Deny
                </Button>
                <Button onClick={() => setEditing(id)}>Edit</Button>
              </>
            )}
            {/* Cancel takes Run's place and its focus, so that pressing twice confirms nothing. */}
            <Button
              variant={isConfirming || risk === "dangerous" ? "default" : "primary"}
              keys={isConfirming ? "Esc" : "Ctrl+Enter"}
              className={styles.last}
              aria-disabled={!isConfirming && !mayApprove}
              onClick={isConfirming ? () => setConfirming(undefined) : approve}
            >
              {isConfirming ? "Cancel" : risk === "dangerous" ? `${verb}…` : verb}
            </Button>
          </footer>
        </>
      )}
    </section>
  );
}
