import { useRef, type KeyboardEvent, type ReactElement, type ReactNode } from "react";
import { SearchField } from "../../shared";
import { keepFocusIn } from "./focus";
import styles from "./parts.module.css";

interface Props {
  search: { label: string; value: string; onChange: (value: string) => void; onStep?: (step: 1 | -1) => void };
  /** The rest of the tool bar. */
  tools: ReactNode;
  children: ReactNode;
}

/** A searchable view. `/` and Ctrl+F go to the search, and the down arrow from there to the content. */
export function Frame({ search: { label, value, onChange, onStep }, tools, children }: Props): ReactElement {
  const frame = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLInputElement>(null);

  const onKeyDown = (event: KeyboardEvent): void => {
    const inField = event.target === field.current;
    if (event.key === "f" ? event.ctrlKey || event.metaKey : event.key === "/" && !inField) {
      field.current?.focus();
      field.current?.select();
    } else if (onStep && (event.key === "F3" || (event.key === "Enter" && inField))) {
      onStep(event.shiftKey ? -1 : 1);
    } else if (inField && ["ArrowDown", "Enter", "Escape"].includes(event.key)) {
      frame.current?.querySelector<HTMLElement>("[data-scroller]")?.focus();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <div ref={frame} className={styles.frame} onKeyDown={onKeyDown}>
      <div className={styles.toolbar} onClick={keepFocusIn("[data-scroller]")}>
        <SearchField ref={field} className={styles.search} placeholder={label} value={value} onChange={onChange} />
        {tools}
      </div>
      {children}
    </div>
  );
}
