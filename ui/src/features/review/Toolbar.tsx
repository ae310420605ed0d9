import { ChevronDown, History, Maximize2, Minimize2, Redo2, Undo2 } from "lucide-react";
import { useContext, type ReactElement } from "react";
import { useStore } from "zustand";
import { filesInAll } from "../../data";
import { Button, formatNumber, IconButton, Keys, Tooltip } from "../../shared";
import { showText } from "../../shared/text";
import { acceptAll } from "./AcceptAll";
import { canUndo } from "./actions";
import { focusReview } from "./focus";
import { IsBesideContext, sidebarOf } from "./list/sidebarState";
import { SecondOpinionButton } from "./opinion/SecondOpinion";
import { ReadingProgress } from "./ReadingProgress";
import styles from "./ReviewPane.module.css";
import { ReviewContext, useReview, useSessionReview } from "./state/context";
import type { Tab } from "./state/state";

export interface Expansion {
  expanded: boolean;
  onToggleExpanded: () => void;
}

interface Props extends Expansion {
  title: string;
  completed: boolean;
}

export function Toolbar({ title, completed, expanded, onToggleExpanded }: Props): ReactElement {
  const review = useSessionReview();
  const { model, decisions, timeline } = review;
  const isBeside = useContext(IsBesideContext);
  const tab = useReview((state) => state.tab);
  const files = useReview(({ groups }) => filesInAll(groups).length);
  const undo = useReview(({ review }) => review?.undo);
  const redo = useReview(({ review }) => review?.redo);
  const undoable = useReview(canUndo);
  const past = useStore(timeline.store, (state) => state.past);
  const [inPast, scope] = [past !== null, past?.scope];
  const menuOpen = useStore(timeline.store, (state) => state.menuOpen);
  const show = (tab: Tab): void => {
    timeline.close();
    sidebarOf(model).setState({ filter: "", within: "changes" });
    model.showTab(tab);
  };

  return (
    <div className={styles.bar}>
      {expanded && <b className={styles.title}>{showText(title)}</b>}
      <div role="tablist" className={styles.tabs}>
        <button role="tab" aria-selected={!inPast && (completed || tab === "changes")} onClick={() => show("changes")}>
          {completed ? "Review" : "To review"}
          {files > 0 && !completed && <span> {formatNumber(files)}</span>}
        </button>
        {!completed && (
          <button role="tab" aria-selected={!inPast && tab === "files"} onClick={() => show("files")}>
            All files
          </button>
        )}
        <Tooltip label="Turns, outside edits and operations" hint={<Keys keys="T" />}>
          <button
            role="tab"
            aria-label={scope?.type === "turn" ? `Timeline: Turn ${scope.number}` : "Timeline"}
            aria-selected={inPast}
            aria-haspopup="dialog"
            aria-expanded={menuOpen}
            className={styles.timeline}
            data-roomy={inPast || completed || undefined}
            // The open menu keeps the focus, or it would close only for the click to open it again.
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => (menuOpen ? focusReview() : timeline.showMenu(true))}
          >
            <History size={14} />
            <i>{scope?.type === "turn" ? `Turn ${scope.number}` : "Timeline"}</i>
            <ChevronDown size={12} />
          </button>
        </Tooltip>
      </div>
      {isBeside && (!completed || past) && (
        <ReviewContext value={past ? { ...review, model: past } : review}>
          <ReadingProgress />
        </ReviewContext>
      )}
      {!completed && (
        <span className={styles.flips}>
          <IconButton
            icon={Undo2}
            label={undo ? `Undo: ${undo}` : "Undo"}
            keys="U"
            disabled={!undoable}
            onClick={() => decisions.undo()}
          />
          <IconButton
            icon={Redo2}
            label={redo ? `Redo: ${redo}` : "Redo"}
            keys="Shift+U"
            disabled={!redo}
            onClick={() => decisions.redo()}
          />
        </span>
      )}
      {!completed && !inPast && (
        <>
          {isBeside && <SecondOpinionButton />}
          <Button disabled={files === 0} onClick={() => decisions.revertAll()}>
            Revert all
          </Button>
          <Button
            variant={files > 0 ? "primary" : "default"}
            disabled={files === 0}
            onClick={() => void acceptAll(review)}
          >
            Accept all
          </Button>
        </>
      )}
      <IconButton
        icon={expanded ? Minimize2 : Maximize2}
        label={expanded ? "Show the terminals again" : "Fill the window"}
        onClick={onToggleExpanded}
      />
    </div>
  );
}
