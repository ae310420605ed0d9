import { ChevronDown, ChevronUp, X } from "lucide-react";
import type { KeyboardEvent, ReactElement } from "react";
import { count, IconButton, SearchField } from "../../shared";
import styles from "./FileView.module.css";

interface Props {
  query: string;
  at: number;
  total: number;
  onQuery: (query: string) => void;
  onStep: (step: 1 | -1) => void;
  onClose: () => void;
}

export function FindBar({ query, at, total, onQuery, onStep, onClose }: Props): ReactElement {
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") onClose();
    else if (event.key === "Enter" || event.key === "F3") onStep(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  return (
    <div role="search" className={styles.find} onKeyDownCapture={onKeyDown}>
      <SearchField autoFocus placeholder="Find in this file" value={query} onChange={onQuery} />
      <span role="status">{query && (total > 0 ? `${at + 1} of ${count(total, "line")}` : "Not found")}</span>
      <IconButton icon={ChevronUp} label="Previous" keys="Shift+Enter" disabled={!total} onClick={() => onStep(-1)} />
      <IconButton icon={ChevronDown} label="Next" keys="Enter" disabled={!total} onClick={() => onStep(1)} />
      <IconButton icon={X} label="Close" keys="Esc" onClick={onClose} />
    </div>
  );
}
