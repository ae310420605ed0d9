import { useEffect, useRef, type MouseEvent, type RefObject } from "react";
import type { Block, FileDiff } from "../../../host";
import { focusReview } from "../focus";
import { useReview, useSessionReview } from "../state/context";
import { between, hasLinesToChoose, lineOf, withLines, type LineSelection } from "../state/lineSelection";

interface Gutter {
  element: RefObject<HTMLDivElement | null>;
  chosen: boolean;
  /** The keyboard is on this line. */
  head: boolean;
  onMouseDown: (event: MouseEvent) => void;
  onMouseEnter: () => void;
}

/** What was chosen when the button went down, and whether the drag adds to that. */
let drag: { start: LineSelection; add: boolean } | null = null;

/** Lets a changed line be chosen by a click, a Shift+click or a drag. Null for a line that cannot be. */
export function useGutter(
  diff: FileDiff,
  block: Block | null,
  side: "old" | "new",
  index: number,
  split: boolean,
): Gutter | null {
  const { model } = useSessionReview();
  const element = useRef<HTMLDivElement>(null);
  const line = block ? lineOf(block, side, index) : -1;
  const chosen = useReview(({ chosen }) => chosen !== null && chosen.hunk.id === block?.hunk && chosen.lines.has(line));
  const head = useReview(({ chosen }) => chosen !== null && chosen.hunk.id === block?.hunk && chosen.head === line);
  useEffect(() => void (head && element.current?.scrollIntoView({ block: "nearest" })), [head]);

  const hunk = block && !model.scope ? diff.hunks.find(({ id }) => id === block.hunk) : undefined;
  if (!hunk || !hasLinesToChoose(hunk)) return null;

  const onMouseEnter = (): void => {
    if (drag?.start.hunk.id !== hunk.id) return;
    const lines = withLines(drag.start.lines, between(hunk, drag.start.anchor, line, split), drag.add);
    model.choose(lines.size > 0 ? { ...drag.start, lines } : null);
  };
  const onMouseDown = (event: MouseEvent): void => {
    if (event.button !== 0 || model.state.pending.has(hunk.id)) return;
    event.preventDefault();
    focusReview();
    const before = model.state.chosen?.hunk.id === hunk.id ? model.state.chosen : null;
    const anchor = event.shiftKey && before ? before.anchor : line;
    drag = { start: { hunk, lines: before?.lines ?? new Set(), anchor, head: null }, add: event.shiftKey || !chosen };
    addEventListener("mouseup", () => (drag = null), { once: true });
    onMouseEnter();
  };
  return { element, chosen, head, onMouseDown, onMouseEnter };
}
