import { useContext, useEffect, useEffectEvent, useRef, useState, type RefObject } from "react";
import { FromEndContext } from "../../parts/changeNavigation";
import type { PageHandle } from "../Page";

/** How much of the page shows above a change that is brought into view. */
const ABOVE = 96;
/** Less of a change than this on screen is too little to decide it by. */
const GLIMPSE = 16;

/** A change, and the block that it is in. */
export interface Placed {
  id: string;
  group: number;
}

export interface Cursor<Change> {
  at: number;
  change: Change | undefined;
  /** Makes a change the current one, and leaves the page where it is. */
  point: (id: string) => void;
  /** Says that the reader is deciding this change, and so will want to see the one after it. */
  leave: (id: string) => void;
  /** False if there is none in that direction. */
  step: (by: 1 | -1) => boolean;
  /** Scrolls to the current change unless it is on screen, and says whether it was. */
  show: () => boolean;
  /** Moves to a change on screen once the reader has scrolled the current one away. */
  followScroll: () => void;
}

/** The current change. When it has been decided, the one that takes its place is current. */
export function useCursor<Change extends Placed>(
  changes: Change[],
  page: RefObject<PageHandle | null>,
): Cursor<Change> {
  const fromEnd = useContext(FromEndContext);
  const [chosen, choose] = useState({ id: "", at: fromEnd ? Infinity : 0 });
  const found = changes.findIndex(({ id }) => id === chosen.id);
  const at = found >= 0 ? found : Math.min(chosen.at, changes.length - 1);
  const change = changes[at];

  const onScreen = (): string[] => {
    const pane = page.current?.scroller;
    if (!pane) return [];
    const { top, bottom } = pane.getBoundingClientRect();
    return [...pane.querySelectorAll<HTMLElement>("[data-difference]")]
      .filter((element) => {
        const box = element.getBoundingClientRect();
        return box.bottom > top + GLIMPSE && box.top < bottom - GLIMPSE;
      })
      .map(({ dataset }) => dataset.difference ?? "");
  };
  const point = (id: string): void => choose({ id, at: changes.findIndex((each) => each.id === id) });
  const show = (wanted = change): boolean => {
    if (!wanted) return false;
    if (onScreen().includes(wanted.id)) return true;
    page.current?.reveal({ block: wanted.group, attribute: "difference", value: wanted.id, above: ABOVE });
    return false;
  };

  // A change that an agent rewrites is succeeded too, and that must not move the page.
  const awaited = useRef(true);
  const succeed = useEffectEvent(() => {
    if (!change || change.id === chosen.id) return;
    point(change.id);
    if (awaited.current) show();
    awaited.current = false;
  });
  useEffect(() => succeed(), [change?.id]);

  return {
    at,
    change,
    point,
    leave(id) {
      point(id);
      awaited.current = true;
    },
    show: () => show(),
    step(by) {
      const next = changes[at + by];
      if (next) point(next.id);
      if (next) show(next);
      return next !== undefined;
    },
    followScroll() {
      const seen = onScreen();
      if (seen[0] && change && !seen.includes(change.id)) point(seen[0]);
    },
  };
}
