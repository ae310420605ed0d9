import { ChevronRight, Search, TextSearch } from "lucide-react";
import { Fragment, useState, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { showText } from "../engine";
import { openSearch } from "../search/SearchDialog";
import { Dialog, Keys, type Command } from "../shared";
import { availableCommands } from "../shared/commands";
import { closeModal, openModal } from "../shared/modal";
import styles from "./Palette.module.css";
import { search } from "./search";
import { useChoice } from "./useChoice";

export const PALETTE = "palette";

export function openPalette(): void {
  openModal(<Palette opener={document.activeElement} />);
}

function Palette({ opener }: { opener: Element | null }): ReactElement {
  const [commands] = useState(() => availableCommands().filter(({ id }) => id !== PALETTE));
  const [query, setQuery] = useState("");
  const grouped = query.trim() === "";
  const matches = search(commands, query);
  const everywhere: Command = {
    id: "search.query",
    title: `Search all sessions for “${showText(query.trim())}”`,
    detail: "Messages and changed paths",
    icon: TextSearch,
    run: () => openSearch(query),
  };
  const options = grouped ? matches : [...matches, everywhere];
  const choice = useChoice(options, run, setQuery);

  function run(command: Command): void {
    flushSync(closeModal);
    if (opener instanceof HTMLElement) opener.focus();
    if (command === everywhere) return command.run();
    // The list is as old as the palette; the command runs as it is now, if it is still offered.
    availableCommands()
      .find(({ id }) => id === command.id)
      ?.run();
  }

  return (
    <Dialog bare title="Sessions and commands" width={600} onClose={closeModal}>
      <label className={styles.query}>
        <Search size={16} />
        <input {...choice.input} placeholder="Search sessions and commands" value={query} />
      </label>
      <div {...choice.list} className={styles.list}>
        {matches.length === 0 && <p className={styles.none}>No session or command matches that.</p>}
        {options.map((command, at) => {
          const Icon = command.icon ?? ChevronRight;
          return (
            <Fragment key={command.id}>
              {grouped && command.group !== matches[at - 1]?.group && (
                <div role="presentation" className={styles.group}>
                  {command.group}
                </div>
              )}
              <div {...choice.option(at)} className={styles.option}>
                <Icon size={14} />
                <span className={styles.title}>{command.title}</span>
                <span className={styles.detail}>{command.detail}</span>
                {command.keys && <Keys keys={command.keys} />}
              </div>
            </Fragment>
          );
        })}
      </div>
    </Dialog>
  );
}
