import { ChevronRight, Search, TextSearch } from "lucide-react";
import { Fragment, useEffect, useMemo, useState, type ReactElement } from "react";
import { flushSync } from "react-dom";
import { useSavedState } from "../data";
import { openSearch } from "../features/search/SearchDialog";
import { availableCommands, Dialog, Keys, runCommand, type Command } from "../shared";
import { closeModal, openModal } from "../shared/modal";
import styles from "../shared/Palette.module.css";
import { showText } from "../shared/text";
import { useListbox } from "../shared/useListbox";
import { usePromise } from "../shared/usePromise";
import { fileMatches } from "./fileMatches";
import { search } from "./search";

export const PALETTE = "palette";

export function openPalette(): void {
  openModal(<Palette opener={document.activeElement} />);
}

function Palette({ opener }: { opener: Element | null }): ReactElement {
  const [commands] = useState(() => availableCommands().filter(({ id }) => id !== PALETTE));
  const [query, setQuery] = useState("");
  const grouped = query.trim() === "";
  const finding = useMemo(() => fileMatches(useSavedState.getState().session, query), [query]);
  const files = usePromise(finding);
  const matches = [...search(commands, query), ...(grouped ? [] : (files.value ?? []))];
  const everywhere: Command = {
    id: "search.query",
    title: `Search all sessions for “${showText(query.trim())}”`,
    detail: "Messages and changed paths",
    icon: TextSearch,
    run: () => openSearch(query),
  };
  const options = grouped ? matches : [...matches, everywhere];
  const choice = useListbox(options, choose, setQuery);
  const prepare = choice.marked?.prepare;
  useEffect(() => prepare?.(), [prepare]);

  function choose(command: Command): void {
    // An Enter straight after the typing means the best file, which may not be listed yet.
    if (files.isPending && command === options[0] && !commands.includes(command)) {
      void finding.then(([best]) => run(best ?? everywhere));
    } else run(command);
  }

  function run(command: Command): void {
    flushSync(closeModal);
    if (opener instanceof HTMLElement) opener.focus();
    // The list of commands is as old as the palette.
    if (commands.includes(command)) runCommand(command.id);
    else command.run();
  }

  return (
    <Dialog bare title="Sessions, files and commands" width={600}>
      <label className={styles.query}>
        <Search size={16} />
        <input {...choice.input} placeholder="Search sessions, files and commands" value={query} />
      </label>
      <div {...choice.list} className={styles.list}>
        {matches.length === 0 && !files.isPending && (
          <p className={styles.none}>No session, file or command matches that.</p>
        )}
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
