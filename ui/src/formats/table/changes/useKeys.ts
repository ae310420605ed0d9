import { Check, X } from "lucide-react";
import { useContext, useEffect, useEffectEvent } from "react";
import type { Verdict, Versions } from "../../../host";
import { IsVisibleContext, useCommands } from "../../../shared";
import { useChangeNavigator } from "../../format";
import { sayOutOfSight } from "../../parts/changeNavigation";
import { rowAfter } from "../../parts/cursor";
import { HEADER, rowAt, stopAfter, type Cursor } from "./cursor";
import { anchorAt, columnChoices } from "./describe";
import type { Grid } from "./useGrid";

/** J and K go from change to change, and the arrows from cell to cell and up to the header. */
export function useKeys(grid: Grid, versions: Versions): void {
  const { table, cursor, viewport } = grid;
  const decide = (verdict: Verdict): void => {
    const { first, count } = viewport.store.getState();
    const isInSight = cursor.position < 0 || (cursor.position >= first && cursor.position < first + count);
    if (isInSight) return grid.decide?.(verdict, cursor);
    grid.go(cursor);
    sayOutOfSight();
  };
  useChangeNavigator({
    step: (by) => {
      const stop = stopAfter(table, cursor, by);
      if (stop) grid.go(stop);
      return stop !== undefined;
    },
    decide,
    anchor: () => anchorAt(table, cursor, versions),
  });

  const takesKeys = useContext(IsVisibleContext);
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { target, ctrlKey, altKey, metaKey, shiftKey } = event;
    // The review keeps the focus on itself, for its own keys.
    const isOurs = target instanceof HTMLElement && target.contains(viewport.element) && target !== document.body;
    const next = takesKeys && isOurs && !(ctrlKey || altKey || metaKey || shiftKey) && afterKey(grid, event.key);
    if (!next) return;
    event.preventDefault();
    grid.point(next);
    if (next.position >= 0) viewport.show(next.position, "nearest");
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    document.addEventListener("keydown", listener, true);
    return () => document.removeEventListener("keydown", listener, true);
  }, []);

  const column = table.columns[cursor.column ?? rowAt(table, cursor.position)?.changes[0]?.column ?? -1];
  useCommands(
    "Review",
    (column && grid.decide ? columnChoices(column) : []).map(({ label, verdict, id }) => ({
      id: `cells.${verdict}.${id}`,
      title: label,
      detail: column?.name,
      icon: verdict === "accept" ? Check : X,
      run: () => grid.decide?.(verdict, cursor, [id]),
    })),
  );
}

function afterKey({ table, cursor, viewport }: Grid, key: string): Cursor | undefined {
  const position = Math.max(HEADER, cursor.position);
  const sideways = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
  if (sideways) {
    const column = Math.min(table.columns.length - 1, (cursor.column ?? -1) + sideways);
    return { position, column: column >= 0 ? column : position === HEADER ? 0 : null };
  }
  if (key === "ArrowUp" && position <= 0) return { position: HEADER, column: cursor.column ?? 0 };
  const next = rowAfter(key, position, table.total, viewport.store.getState().count - 2);
  return next === undefined || table.total === 0 ? undefined : { ...cursor, position: next };
}
