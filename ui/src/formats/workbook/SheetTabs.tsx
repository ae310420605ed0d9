import { Sheet } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { ChangeKind } from "../../host";
import { useCommands } from "../../shared";
import { showText } from "../../shared/text";
import styles from "./Workbook.module.css";

export interface Tab {
  name: string;
  kind?: ChangeKind;
  detail?: string;
}

interface Props {
  tabs: Tab[];
  current: number;
  onChoose: (index: number) => void;
  children?: ReactNode;
}

export function SheetTabs({ tabs, current, onChoose, children }: Props): ReactElement {
  useCommands(
    "File",
    tabs.map(({ name }, index) => ({
      id: `sheet.${index}`,
      title: `Go to ${showText(name)}`,
      icon: Sheet,
      disabled: index === current,
      run: () => onChoose(index),
    })),
  );
  return (
    <div className={styles.bar}>
      <div role="group" aria-label="Sheets" className={styles.tabs}>
        {tabs.map(({ name, kind, detail }, index) => (
          <button
            key={index}
            ref={index === current ? reveal : undefined}
            type="button"
            aria-pressed={index === current}
            data-kind={kind}
            onClick={() => onChoose(index)}
          >
            <b>{showText(name)}</b>
            {detail && <span>{showText(detail)}</span>}
          </button>
        ))}
      </div>
      {children}
    </div>
  );
}

function reveal(tab: HTMLElement | null): void {
  const strip = tab?.parentElement;
  if (!tab || !strip) return;
  const least = tab.offsetLeft + tab.offsetWidth - strip.clientWidth;
  strip.scrollLeft = Math.min(tab.offsetLeft, Math.max(least, strip.scrollLeft));
}
