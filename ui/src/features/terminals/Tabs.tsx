import { Bot, SquareTerminal, X } from "lucide-react";
import { useEffect, useRef, type KeyboardEvent, type ReactElement } from "react";
import { bringToFront } from "../../data";
import type { Activity, Terminal } from "../../host";
import { Pill, type Tone } from "../../shared";
import { Dot } from "../../shared/Dot";
import { showPath, showText } from "../../shared/text";
import { close } from "./actions";
import styles from "./Tabs.module.css";
import { focusTerminal } from "./views";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

interface Props {
  terminals: Terminal[];
  front: Terminal | undefined;
  /** Whether the session is paused or completed, which ends its programs through no fault of theirs. */
  isSetAside: boolean;
}

export function Tabs({ terminals, front, isSetAside }: Props): ReactElement {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const tab = list.current?.querySelector<HTMLElement>("[aria-selected=true]");
    tab?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (list.current?.contains(document.activeElement)) tab?.focus();
  }, [front?.id]);

  function move(event: KeyboardEvent, index: number): void {
    const terminal = terminals[index];
    if (event.key === "Delete" && terminal) return close(terminal);
    const step = STEPS[event.key];
    const next = step && terminals.at((index + step) % terminals.length);
    if (next) bringToFront(next);
  }

  return (
    <div ref={list} role="tablist" aria-label="Terminals" className={styles.tabs}>
      {terminals.map((terminal, index) => (
        <div key={terminal.id} className={styles.tab} data-ended={terminal.activity === "exited" || undefined}>
          <button
            role="tab"
            aria-keyshortcuts="Delete"
            aria-selected={terminal === front}
            tabIndex={terminal === front ? 0 : -1}
            title={terminal.command.map(showPath).join(" ")}
            onKeyDown={(event) => move(event, index)}
            onClick={() => {
              bringToFront(terminal);
              requestAnimationFrame(focusTerminal);
            }}
          >
            <Mark terminal={terminal} isSetAside={isSetAside} />
            <span className={styles.title}>{showText(terminal.title)}</span>
            {terminal.is_confined && <Pill title="It runs in the sandbox, which confines its writes">sandboxed</Pill>}
          </button>
          {/* For the pointer only, since a tab list may hold nothing but tabs. */}
          <span aria-hidden data-once className={styles.close} title="Close the tab" onClick={() => close(terminal)}>
            <X size={12} />
          </span>
        </div>
      ))}
    </div>
  );
}

const MARKS: Record<Activity, { label: string; tone?: Tone }> = {
  working: { label: "Working", tone: "info" },
  "needs-you": { label: "Needs you", tone: "accent" },
  idle: { label: "Idle", tone: "dim" },
  unknown: { label: "Quiet: it has not said whether it is done" },
  exited: { label: "Exited", tone: "dim" },
};

function Mark({ terminal, isSetAside }: { terminal: Terminal; isSetAside: boolean }): ReactElement {
  const { activity, exit, is_shell, has_agent } = terminal;
  const exited = activity === "exited";
  const { label, tone } = has_agent || exited ? MARKS[activity] : { label: "Shell", tone: undefined };
  const Icon = has_agent ? Bot : SquareTerminal;
  return (
    <span role="img" aria-label={label} title={label} className={styles.mark}>
      {tone ? <Dot tone={exit && !is_shell && !isSetAside ? "del" : tone} hollow={exited} /> : <Icon size={14} />}
    </span>
  );
}
