import { useState, type KeyboardEvent, type ReactElement } from "react";
import { useEngineQuery, useHome } from "../../data";
import { Dialog, ErrorState, Notice, Spinner } from "../../shared";
import { openModal } from "../../shared/modal";
import { showFolder } from "../../shared/text";
import { SECTIONS, type Section } from "./sections";
import styles from "./Settings.module.css";
import { SettingsContext } from "./useSetting";

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

export function openSettings(section = SECTIONS[0]): void {
  openModal(<SettingsDialog first={section} />);
}

function SettingsDialog({ first }: { first: Section }): ReactElement {
  const { value: list, error, refresh } = useEngineQuery("list_settings", {});
  const [section, setSection] = useState(first);
  const home = useHome();

  function move(event: KeyboardEvent<HTMLElement>): void {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const next = (SECTIONS.indexOf(section) + step + SECTIONS.length) % SECTIONS.length;
    setSection(SECTIONS[next] ?? section);
    event.currentTarget.querySelectorAll("button")[next]?.focus();
  }

  return (
    <Dialog
      title="Settings"
      description={
        list ? `Saved as you go in ${showFolder(list.file, home)}, which you can also edit.` : "Reading the file…"
      }
      width={860}
    >
      <div className={styles.settings}>
        <div role="tablist" aria-label="Settings" aria-orientation="vertical" className={styles.tabs} onKeyDown={move}>
          {SECTIONS.map((each) => (
            <button
              key={each.title}
              role="tab"
              aria-selected={each === section}
              tabIndex={each === section ? 0 : -1}
              autoFocus={each === first}
              onClick={() => setSection(each)}
            >
              <each.icon size={14} />
              {each.title}
            </button>
          ))}
        </div>
        <div
          key={section.title}
          role="tabpanel"
          aria-label={section.title}
          tabIndex={list?.problem ? 0 : undefined}
          className={styles.panel}
        >
          {list?.problem && (
            <Notice tone="error" boxed>
              {`${list.problem} Until you correct it, the defaults apply and Belay does not write to the file.`}
            </Notice>
          )}
          {error ? (
            <ErrorState error={error} title="The settings cannot be read" onRetry={refresh} />
          ) : list ? (
            <SettingsContext value={list}>
              <section.Content />
            </SettingsContext>
          ) : (
            <Spinner label="Reading the settings" />
          )}
        </div>
      </div>
    </Dialog>
  );
}
