import { useState, type ReactElement } from "react";
import { SHORTCUTS } from "../data";
import { Dialog, SearchField, showKeys } from "../shared";
import { openModal } from "../shared/modal";
import { REVIEW_KEYS } from "./reviewKeys";
import styles from "./Shortcuts.module.css";

interface Section {
  title: string;
  keys: [keys: string, meaning: string][];
}

export function openShortcuts(): void {
  openModal(<Shortcuts />);
}

const SECTIONS: Section[] = [
  { title: "Anywhere", keys: SHORTCUTS.map(({ keys, title }) => [keys, title]) },
  ...REVIEW_KEYS,
];

function Shortcuts(): ReactElement {
  const [filter, setFilter] = useState("");
  const spell = (keys: string): string[] => keys.split(" ").map(showKeys).filter(Boolean);
  const matches = ([keys, meaning]: [string, string]): boolean =>
    spell(keys).length > 0 && `${spell(keys).join(" ")} ${meaning}`.toLowerCase().includes(filter.trim().toLowerCase());
  const shown = SECTIONS.map(({ title, keys }) => ({ title, keys: keys.filter(matches) })).filter(
    ({ keys }) => keys.length > 0,
  );
  return (
    <Dialog
      title="Keyboard shortcuts"
      description="Single letters act only while the review has the focus. The keys that work anywhere can be changed in the settings."
      width={1000}
    >
      <SearchField autoFocus placeholder="Filter the shortcuts" value={filter} onChange={setFilter} />
      <div role="group" aria-label="Shortcuts" tabIndex={0} className={styles.sheet}>
        {shown.map(({ title, keys }) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl className={styles.keys}>
              {keys.map(([keys, meaning]) => (
                <div key={keys}>
                  <dt>{meaning}</dt>
                  <dd>
                    {spell(keys).map((spelt) => (
                      <kbd key={spelt}>{spelt}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
        {shown.length === 0 && <p className={styles.none}>No shortcut matches that.</p>}
      </div>
    </Dialog>
  );
}
