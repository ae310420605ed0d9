import { Keyboard, RefreshCw } from "lucide-react";
import type { ReactElement } from "react";
import { useStore } from "zustand";
import { formatKeys, IconButton, Spinner, toastError, useBoundKeys } from "../../shared";
import styles from "./ReviewPane.module.css";
import { useReview, useSessionReview } from "./state/context";

const HINTS = {
  pending: {
    A: "accept",
    R: "revert",
    "J K": "change",
    "N P": "file",
    F: "flag",
    G: "group",
    "/": "search",
    U: "undo",
    C: "comment",
    S: "seen",
    T: "timeline",
    B: "who wrote it",
    D: "definition",
    M: "mine",
    O: "editor",
    L: "lines",
    V: "view",
    H: "history",
  },
  lines: { "↑ ↓": "move", Space: "choose", A: "accept", R: "revert", Esc: "leave", "Shift ↑ ↓": "choose more" },
  past: {
    Esc: "back",
    "[ ]": "earlier, later",
    A: "accept",
    R: "revert",
    "J K": "change",
    "N P": "file",
    T: "timeline",
    V: "view",
    H: "history",
  },
};

export function Footer(): ReactElement {
  const reviewKeys = useBoundKeys("Ctrl+Shift+R");
  const { model, timeline } = useSessionReview();
  const inPast = useStore(timeline.store, ({ past }) => past !== null);
  const choosing = useReview(({ chosen }) => chosen !== null);
  const scanning = useReview((state) => state.scanning);
  return (
    <footer className={styles.foot} data-needed={choosing || scanning || undefined}>
      <div className={styles.hints}>
        <Keyboard size={13} />
        <span className={styles.away}>
          Click here{reviewKeys && ` or press ${formatKeys(reviewKeys)}`} to review with the keyboard
        </span>
        {Object.entries(HINTS[inPast ? "past" : choosing ? "lines" : "pending"]).map(([keys, meaning]) => (
          <span key={keys} className={styles.hint}>
            <kbd>{keys}</kbd> {meaning}
          </span>
        ))}
      </div>
      {scanning ? (
        <span className={styles.scanning}>
          <Spinner label="Looking at every file" />
        </span>
      ) : (
        !inPast && (
          <IconButton icon={RefreshCw} label="Refresh" onClick={() => void model.loader.scan().catch(toastError)} />
        )
      )}
    </footer>
  );
}
