import { Bot, SquareTerminal, X } from "lucide-react";
import { useEffect, useRef, type KeyboardEvent, type ReactElement } from "react";
import { showPath, showText, type Terminal } from "../engine";
import { Dot } from "../shared/Dot";
import { close } from "./actions";
import { bringToFront } from "./store";
import styles from "./Tabs.module.css";
import { focusTerminal } from "./views";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Tabs({ terminals, front }: { terminals: Terminal[]; front: Terminal | undefined }): ReactElement {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const tab = list.current?.querySelector<HTMLElement>("[aria-selected=true]");
    tab?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (list.current?.contains(document.activeElement)) tab?.focus();
  }, [front?.id]);

  function move(event: KeyboardEvent, index: number): void {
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
            aria-selected={terminal === front}
            tabIndex={terminal === front ? 0 : -1}
            title={terminal.command.map(showPath).join(" ")}
            onKeyDown={(event) => move(event, index)}
            onClick={() => {
              bringToFront(terminal);
              requestAnimationFrame(focusTerminal);
            }}
          >
            <Mark terminal={terminal} />
            <span className={styles.title}>{showText(terminal.title)}</span>
          </button>
          <button
            className={styles.close}
            tabIndex={-1}
            aria-label={`Close ${showText(terminal.title)}`}
            onClick={() => close(terminal)}
          >
            <X size={12} />
          </button>
        </div>
      ))}
    </div>
  );
}

function Mark({ terminal: { activity, exit, is_shell } }: { terminal: Terminal }): ReactElement {
  let mark = is_shell ? <SquareTerminal size={14} /> : <Bot size={14} />;
  if (activity === "exited") mark = <Dot tone={exit && !is_shell ? "del" : "dim"} hollow />;
  else if (!is_shell && activity === "working") mark = <Dot tone="info" />;
  else if (activity === "needs-you") mark = <Dot tone="accent" />;
  return <span className={styles.mark}>{mark}</span>;
}
