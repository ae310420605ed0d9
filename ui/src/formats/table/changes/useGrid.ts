import { useContext, useEffectEvent, useLayoutEffect, useState } from "react";
import { useStore } from "zustand";
import type { PageRequest, TableChanges, Verdict } from "../../../host";
import { toast } from "../../../shared";
import type { ViewProps } from "../../format";
import { Viewport } from "../../paged/Viewport";
import { FromEndContext, sayDecided } from "../../parts/changeNavigation";
import { useComparison, type Comparison } from "../../parts/useComparison";
import { afterDeciding, follow, lastStop, stopsOf, targetAt, type Cursor } from "./cursor";

export const FIRST_PAGE: PageRequest = { first: null, count: 120, unchanged: false };
export const ROW_HEIGHT = 30;
/** Pages start at multiples of the step, so that scrolling a little asks for nothing. */
const STEP = 20;

/** The page of changes that is in sight, and the reader's place in it. */
export interface Grid {
  /** In a workbook, with the name of its sheet. */
  table: TableChanges & { sheet?: string };
  viewport: Viewport;
  cursor: Cursor;
  /** Ids that are being decided. */
  pending: ReadonlySet<string>;
  point: (cursor: Cursor) => void;
  /** Also scrolls there. */
  go: (cursor: Cursor) => void;
  /** What is at `at`, unless `ids` are given. Null where nothing can be decided. */
  decide: ((verdict: Verdict, at: Cursor, ids?: string[]) => void) | null;
}

interface Place {
  table: TableChanges;
  cursor: Cursor;
  sheet: number;
}

export function useGrid(
  props: ViewProps,
  unchanged: boolean,
  /** Which of a workbook's changed sheets is wanted, and whether from its last change. */
  wanted?: { sheet: number; fromEnd: boolean },
): Comparison & { grid?: Grid } {
  const [viewport] = useState(() => new Viewport(ROW_HEIGHT, ROW_HEIGHT, () => {}));
  const isLedBack = useContext(FromEndContext);
  const [last, setPlace] = useState<Place>();
  const [pending, setPending] = useState<ReadonlySet<string>>(new Set());
  const top = useStore(viewport.store, ({ first }) => Math.max(0, Math.floor(first / STEP) - 1) * STEP);

  // Until rows of the kind that is wanted have come, the engine says where to start.
  const isOpening =
    !last ||
    last.sheet !== (wanted?.sheet ?? 0) ||
    (last.table.shows_unchanged !== unchanged && changedRows(last.table) > 0);
  const { shown, error } = useComparison(props, {
    first: isOpening ? null : top,
    count: FIRST_PAGE.count,
    unchanged,
    sheet: wanted?.sheet,
  });
  const changes = shown?.changes;
  const book = changes?.kind === "workbook" ? changes : undefined;
  const [table, sheet] = [changes?.kind === "table" ? changes : (book?.table ?? undefined), book?.sheet ?? 0];
  const place = last?.sheet === sheet ? last : undefined;
  if (table && table !== place?.table) {
    const kept = place?.table.shows_unchanged === table.shows_unchanged && follow(place.table, table, place.cursor);
    const start = (wanted?.fromEnd ?? isLedBack) && !place ? lastStop(table) : stopsOf(table)[0];
    setPlace({ table, sheet, cursor: kept || (start ?? { position: 0, column: null }) });
  }

  const total = table?.total;
  useLayoutEffect(() => viewport.setRows(total ?? 0), [viewport, total]);
  useOpening(viewport, table, sheet, place?.cursor);

  if (!place) return { shown, error };
  const { onDecide } = props;
  const point = (cursor: Cursor): void => setPlace((place) => place && { ...place, cursor });
  const go = (cursor: Cursor): void => {
    point(cursor);
    if (cursor.position >= 0) viewport.show(cursor.position, "centre");
  };
  const decide = (verdict: Verdict, at: Cursor, chosen = targetAt(place.table, at).ids): void => {
    const ids = chosen.filter((id) => !pending.has(id));
    if (chosen.length === 0) return toast("Nothing has changed here. J and K go to what has.");
    if (ids.length === 0) return sayDecided();
    const decided = new Set([...pending, ...ids]);
    setPending(decided);
    go(afterDeciding(place.table, at, decided));
    // A decision that was refused leaves its changes on the page, to be tried again.
    const done = new Set(ids);
    void onDecide?.(verdict, ids).finally(() => setPending((all) => new Set([...all].filter((id) => !done.has(id)))));
  };
  return { grid: { ...place, viewport, pending, point, go, decide: onDecide && decide }, shown, error };
}

export function changedRows({ modified, added, deleted }: TableChanges): number {
  return modified + added + deleted;
}

/** Scrolls to the current row, or else the first changed one, at first and whenever the unchanged ones come or go. */
function useOpening(
  viewport: Viewport,
  table: TableChanges | undefined,
  sheet: number,
  cursor: Cursor | undefined,
): void {
  const open = useEffectEvent(() => {
    if (!table) return;
    const changed = table.rows.findIndex(({ kind }) => kind);
    viewport.show(Math.max(table.first + Math.max(0, changed), cursor?.position ?? 0), "start");
  });
  const showsUnchanged = table?.shows_unchanged;
  useLayoutEffect(() => open(), [showsUnchanged, sheet]);
}
