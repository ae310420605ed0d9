import { Maximize2, Minimize2, RefreshCw, Undo2 } from "lucide-react";
import type { ReactElement } from "react";
import { Button, IconButton, Spinner, toastError } from "../shared";
import { canUndo } from "./actions";
import styles from "./ReviewPane.module.css";
import { useReview, useSessionReview } from "./state/context";

export interface Expansion {
  expanded: boolean;
  onToggleExpanded: () => void;
}

export function Bar(expansion: Expansion): ReactElement {
  const { model, decisions } = useSessionReview();
  const tab = useReview((state) => state.tab);
  const files = useReview(({ groups }) => groups.own.length + groups.ignored.length);
  const scanning = useReview((state) => state.scanning);
  const undo = useReview(({ review }) => review?.undo);
  const undoable = useReview(canUndo);

  return (
    <div className={styles.bar}>
      <div role="tablist" className={styles.tabs}>
        <button role="tab" aria-selected={tab === "changes"} onClick={() => model.showTab("changes")}>
          To review
          {files > 0 && <span> {files.toLocaleString("en")}</span>}
        </button>
        <button role="tab" aria-selected={tab === "files"} onClick={() => model.showTab("files")}>
          All files
        </button>
      </div>
      {scanning ? (
        <span className={styles.scanning}>
          <Spinner label="Looking at every file" />
        </span>
      ) : (
        <IconButton icon={RefreshCw} label="Refresh" onClick={() => void model.scan().catch(toastError)} />
      )}
      <IconButton
        icon={Undo2}
        label={undo ? `Undo: ${undo}` : "Undo"}
        keys="U"
        disabled={!undoable}
        onClick={() => decisions.undo()}
      />
      <Button disabled={files === 0} onClick={({ detail }) => detail <= 1 && decisions.onAll("revert")}>
        Revert all
      </Button>
      <Button
        variant={files > 0 ? "primary" : "default"}
        disabled={files === 0}
        onClick={() => decisions.onAll("accept")}
      >
        Accept all
      </Button>
      <ExpandButton {...expansion} />
    </div>
  );
}

export function ExpandButton({ expanded, onToggleExpanded }: Expansion): ReactElement {
  return (
    <IconButton
      icon={expanded ? Minimize2 : Maximize2}
      label={expanded ? "Show the terminals again" : "Fill the window"}
      onClick={onToggleExpanded}
    />
  );
}
