import { ChevronRight, Search } from "lucide-react";
import { Fragment, useEffect, useRef, useState, type KeyboardEvent, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { Dialog, Keys, type Command } from "../shared";
import { availableCommands } from "../shared/commands";
import { closeModal, openModal } from "../shared/modal";
import styles from "./Palette.module.css";
import { search } from "./search";

export const PALETTE = "palette";

export function openPalette(): void {
  openModal(<Palette opener={document.activeElement} />);
}

function Palette({ opener }: { opener: Element | null }): ReactElement {
  const [commands] = useState(() => availableCommands().filter(({ id }) => id !== PALETTE));
  const [query, setQuery] = useState("");
  const [index, setIndex] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  const matches = search(commands, query);
  const grouped = query.trim() === "";

  useEffect(() => {
    list.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [index, query]);

  function run(command: Command): void {
    flushSync(closeModal);
    if (opener instanceof HTMLElement) opener.focus();
    // The list is as old as the palette; the command runs as it is now, if it is still offered.
    availableCommands()
      .find(({ id }) => id === command.id)
      ?.run();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const chosen = matches[index];
    if (!chosen || event.nativeEvent.isComposing) return;
    if (event.key === "Enter") run(chosen);
    else if (event.key === "ArrowDown") setIndex((index + 1) % matches.length);
    else if (event.key === "ArrowUp") setIndex((index + matches.length - 1) % matches.length);
    else return;
    event.preventDefault();
  }

  return (
    <Dialog bare title="Sessions and commands" width={600} onClose={closeModal}>
      <label className={styles.query}>
        <Search size={16} />
        <input
          autoFocus
          role="combobox"
          aria-expanded
          aria-controls="palette-list"
          aria-activedescendant={`palette-${index}`}
          placeholder="Search sessions and commands"
          spellCheck={false}
          value={query}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            setQuery(event.target.value);
            setIndex(0);
          }}
        />
      </label>
      <div ref={list} id="palette-list" role="listbox" aria-label="Matches" className={styles.list}>
        {matches.map((command, at) => {
          const Icon = command.icon ?? ChevronRight;
          return (
            <Fragment key={command.id}>
              {grouped && command.group !== matches[at - 1]?.group && (
                <div role="presentation" className={styles.group}>
                  {command.group}
                </div>
              )}
              <div
                id={`palette-${at}`}
                role="option"
                aria-selected={at === index}
                className={styles.option}
                onPointerMove={() => setIndex(at)}
                onClick={() => run(command)}
              >
                <Icon size={14} />
                <span className={styles.title}>{command.title}</span>
                <span className={styles.detail}>{command.detail}</span>
                {command.keys && <Keys keys={command.keys} />}
              </div>
            </Fragment>
          );
        })}
        {matches.length === 0 && <p className={styles.none}>No session or command matches that.</p>}
      </div>
    </Dialog>
  );
}
