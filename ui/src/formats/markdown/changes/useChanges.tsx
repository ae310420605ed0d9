import { ChevronDown, ChevronUp, FoldVertical } from "lucide-react";
import { useRef, type ReactElement, type RefObject } from "react";
import type { Anchor } from "../../../data";
import type { Verdict } from "../../../host";
import { count, IconButton, useCommands } from "../../../shared";
import { useChangeNavigator, type ViewProps } from "../../format";
import { sayDecided, sayLinesDecide, sayOutOfSight } from "../../parts/changeNavigation";
import parts from "../../parts/parts.module.css";
import { VerdictButtons } from "../../parts/VerdictButtons";
import type { PageHandle } from "../Page";
import { useCursor, type Cursor, type Placed } from "./useCursor";

export interface Extent {
  /** Whether what has not changed is shown too. */
  whole: boolean;
  onWhole: (whole: boolean) => void;
}

interface Changes<Change> {
  page: RefObject<PageHandle | null>;
  cursor: Cursor<Change>;
  decide: (verdict: Verdict, id: string) => void;
  toolbar: ReactElement;
}

/** Walks and decides the changes that are marked in a page of blocks. */
export function useChanges<Change extends Placed>(
  view: ViewProps,
  changes: Change[],
  anchorOn: (change: Change) => Anchor,
  { whole, onWhole }: Extent,
): Changes<Change> {
  const page = useRef<PageHandle>(null);
  const cursor = useCursor(changes, page);
  const { change } = cursor;

  const deciding = useRef(new Set<string>());
  const decide = (verdict: Verdict, id: string): void => {
    if (!view.onDecide) return;
    if (deciding.current.has(id)) return sayDecided();
    cursor.leave(id);
    deciding.current.add(id);
    void view.onDecide(verdict, [id]).finally(() => deciding.current.delete(id));
  };
  const decideCurrent = (verdict: Verdict): void => {
    if (change) return cursor.show() ? decide(verdict, change.id) : sayOutOfSight();
    view.onShowText();
    sayLinesDecide();
  };
  useChangeNavigator({ step: cursor.step, decide: decideCurrent, anchor: () => (change ? anchorOn(change) : null) });
  const title = whole ? "Show only the document’s changes" : "Show the whole document";
  useCommands("Review", [{ id: "document.whole", title, icon: FoldVertical, run: () => onWhole(!whole) }]);

  const [isFirst, isLast] = [cursor.at === 0, cursor.at === changes.length - 1];
  const toolbar = (
    <div className={parts.toolbar}>
      <span role="status">{`${cursor.at + 1} of ${count(changes.length, "change")}`}</span>
      <IconButton
        icon={ChevronUp}
        label="Previous change"
        keys="K"
        disabled={isFirst}
        onClick={() => cursor.step(-1)}
      />
      <IconButton icon={ChevronDown} label="Next change" keys="J" disabled={isLast} onClick={() => cursor.step(1)} />
      <IconButton icon={FoldVertical} label="Changes only" pressed={!whole} onClick={() => onWhole(!whole)} />
      {view.onDecide && (
        <span className={parts.end}>
          <VerdictButtons isCurrent onDecide={decideCurrent} />
        </span>
      )}
    </div>
  );
  return { page, cursor, decide, toolbar };
}
