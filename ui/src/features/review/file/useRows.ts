import { useCallback, useEffect, useMemo } from "react";
import type { FileDiff } from "../../../host";
import type { Span } from "../../../shared/wordMarks";
import { noteOf } from "../diff/Controls";
import { holds, isFolded, type Plan, type Stop } from "../diff/plan";
import type { PreparedDiff } from "../diff/PreparedDiff";
import { diffRows, indexOn, withEditor, type Layout, type Row } from "../diff/rows";
import type { SearchTarget } from "../diff/useScrollAnchor";
import { useEditedSpan } from "../edit/drafts";
import { useReview, useSessionReview } from "../state/context";
import { NO_OPENINGS, type OpenFile, type Openings } from "../state/state";
import { cursorOn, isDecidable } from "../state/stops";
import type { LineAt } from "./useAnnotations";
import { useSearchMatches, type Found } from "./useSearchMatches";

const CONTEXT_LINES = 3;

interface Options {
  file: OpenFile;
  prepared: PreparedDiff;
  plan: Plan;
  split: boolean;
  /** Lines that show unless the reader has closed their fold. */
  annotated: LineAt[];
  query: string | null;
}

interface Rows {
  rows: Row[];
  found: Found;
  target: SearchTarget | undefined;
  /** Leaves open what the search has opened. */
  keepFound: () => void;
}

/** The rows of one file's diff, with whatever is open that holds something to see. */
export function useRows({ file, prepared, plan, split, annotated, query }: Options): Rows {
  const { model } = useSessionReview();
  const { diff, sides } = prepared;
  const { path } = diff;
  const openings = useReview((state) => state.openings.get(path) ?? NO_OPENINGS);
  const edited = useEditedSpan(model, diff);
  const packages = file.marks?.packages;

  const rowsWith = useCallback(
    (layout: Pick<Layout, "unfolded" | "isOpen">) => {
      const hasHeader = (stop: Stop, isFirst: boolean): boolean =>
        isFirst ||
        stop.type === "edit" ||
        stop.type === "origin" ||
        noteOf(stop, prepared, Boolean(model.scope)) !== null;
      return diffRows(diff, sides, { ...layout, split, context: CONTEXT_LINES, plan, hasHeader, packages });
    },
    [model, prepared, diff, sides, split, plan, packages],
  );
  const found = useSearchMatches(
    query ?? "",
    sides,
    useCallback(() => rowsWith({ unfolded: [[0, Infinity]] }), [rowsWith]),
  );
  const head = useReview(({ chosen }) =>
    chosen && chosen.head !== null ? headOf(diff, chosen.hunk.id, chosen.head) : null,
  );
  const sought = useMemo((): (LineAt & { step: string }) | undefined => {
    const { row, step } = found;
    if (!row) return file.sought;
    return row.new === null ? { side: "old", index: row.old ?? 0, step } : { side: "new", index: row.new, step };
    // eslint-disable-next-line react-hooks/exhaustive-deps
  }, [found.row, found.step, file.sought]);

  const rows = useMemo(() => {
    const [side, index] = head?.split(" ") ?? [];
    const needed: LineAt[] = [
      ...(sought ? [sought] : []),
      ...(side === "old" || side === "new" ? [{ side, index: Number(index) } as const] : []),
      ...Array.from({ length: edited ? edited[1] - edited[0] : 0 }, (_, at) => ({
        side: "new" as const,
        index: (edited?.[0] ?? 0) + at,
      })),
    ];
    const [usual, forced] = [openingsFor(annotated, plan, 1), openingsFor(needed, plan, edited ? 0 : CONTEXT_LINES)];
    const rows = rowsWith({
      unfolded: [...openings.unfolded, ...usual.unfolded, ...forced.unfolded],
      isOpen: ({ key, isExample }) =>
        forced.folds[key] ?? openings.folds[key] ?? usual.folds[key] ?? isExample === true,
    });
    return edited ? withEditor(rows, edited) : rows;
  }, [rowsWith, plan, openings, annotated, sought, head, edited]);

  const index = useMemo(
    () => (sought ? rows.findIndex((row) => row.type === "line" && indexOn(sought.side, row) === sought.index) : -1),
    [rows, sought],
  );
  const keepFound = (): void => {
    const { unfolded, folds } = openingsFor(sought ? [sought] : [], plan, CONTEXT_LINES);
    const before = model.openingsOf(path);
    model.setOpenings(path, { unfolded: [...before.unfolded, ...unfolded], folds: { ...before.folds, ...folds } });
  };
  // The overview can come later, and fold the line into another stop.
  useEffect(() => {
    const stop = plan.stops.find(({ key }) => key === rows[index]?.stop);
    if (!sought || model.state.file?.path !== path) return;
    if (sought === file.sought) keepFound();
    if (stop && isDecidable(stop)) model.point(cursorOn(path, stop));
    // eslint-disable-next-line react-hooks/exhaustive-deps
  }, [sought?.step, file.marks === undefined]);

  return { rows, found, keepFound, target: sought && index >= 0 ? { index, step: sought.step } : undefined };
}

/** The side and index of a change's line, as one word that a selector can compare. */
function headOf({ blocks }: FileDiff, hunk: string, line: number): string | null {
  const block = blocks.find((each) => each.hunk === hunk);
  if (!block) return null;
  return line < block.old_lines ? `old ${block.old_index + line}` : `new ${block.new_index + line - block.old_lines}`;
}

/** What has to be open for these lines to show, with so many on each side. */
function openingsFor(lines: LineAt[], { parts }: Plan, context: number): Openings {
  const unfolded: Span[] = [];
  const folds: Openings["folds"] = {};
  for (const { side, index } of lines) {
    const part = parts.find((each) => holds(each, side, index));
    if (part && isFolded(part.stop)) folds[part.stop.key] = true;
    if (part) continue;
    const above = parts.findLast((each) => each[`${side}_index`] <= index);
    const shift = above && side === "new" ? above.old_index + above.old_lines - above.new_index - above.new_lines : 0;
    unfolded.push([index + shift - context, index + shift + context + 1]);
  }
  return { unfolded, folds };
}
