import { useContext, useEffect, useEffectEvent, useLayoutEffect, useRef, useState, type ReactElement } from "react";
import { useStore } from "zustand";
import type { Anchor } from "../../../data";
import type { PageRequest, TreeChanges, TreeRow, Verdict } from "../../../host";
import { toast } from "../../../shared";
import { useChangeNavigator, type ViewProps } from "../../format";
import { Viewport } from "../../paged/Viewport";
import { FromEndContext, sayDecided, sayOutOfSight } from "../../parts/changeNavigation";
import parts from "../../parts/parts.module.css";
import { VerdictButtons } from "../../parts/VerdictButtons";
import { slots } from "../../slots";
import { ChangeRow, ROW_HEIGHT } from "./ChangeRow";
import { cursorOnPage, step, type Cursor } from "./cursor";
import { Detail } from "./Detail";
import { quote } from "./values";

export const FIRST_PAGE: PageRequest = { first: null, count: 400, unchanged: false };
/** A new page is asked for when the rows in sight come this near the end of the last. */
const RESERVE = 60;

interface Props extends Pick<ViewProps, "versions" | "onDecide"> {
  page: TreeChanges;
  onNeed: (first: number) => void;
}

export function ChangeList({ page, versions, onDecide, onNeed }: Props): ReactElement {
  const [viewport] = useState(() => new Viewport(ROW_HEIGHT, 4, () => {}));
  const sight = useStore(viewport.store);
  const fromEnd = useContext(FromEndContext) && !page.unchanged;
  const [place, setPlace] = useState(() => ({
    page,
    cursor: cursorOnPage(fromEnd ? { row: page.total - 1 } : null, page),
  }));
  if (place.page !== page) setPlace({ page, cursor: cursorOnPage(place.cursor, page) });
  const { cursor } = place;
  const rowAt = (position: number): TreeRow | undefined => page.rows[position - page.first];
  const current = cursor?.change && rowAt(cursor.row);
  const positions = Array.from({ length: sight.count }, (_, at) => sight.first + at);
  const isInSight = positions.some((at) => cursor?.change && rowAt(at)?.change?.id === cursor.change.id);

  useLayoutEffect(() => viewport.setRows(page.total), [viewport, page.total]);
  const reveal = (): void => void (cursor && viewport.show(cursor.row, "centre"));
  const onArrival = useEffectEvent(reveal);
  const currentId = cursor?.change?.id;
  useLayoutEffect(() => onArrival(), [currentId]);

  const follow = useEffectEvent(() => {
    const { first, count } = viewport.store.getState();
    const [start, end] = [Math.max(0, first - RESERVE), Math.min(page.total, first + count + RESERVE)];
    const isCovered = start >= page.first && end <= page.first + page.rows.length;
    // Asking for the page that is here keeps it from moving to the first change when the file is read again.
    onNeed(isCovered ? page.first : Math.max(0, first - ((FIRST_PAGE.count - count) >> 1)));
  });
  useEffect(() => follow(), [sight, page]);

  const moveTo = (next: Cursor): void => {
    setPlace({ page, cursor: next });
    viewport.show(next.row, "centre");
  };
  const deciding = useRef(false);
  const decide = (verdict: Verdict, id: string): void => {
    if (!onDecide) return;
    if (deciding.current) return sayDecided();
    deciding.current = true;
    void onDecide(verdict, [id]).finally(() => (deciding.current = false));
  };
  const anchorOf = (row: TreeRow): Anchor => ({
    session: versions.session,
    path: versions.path,
    line: row.line,
    lines: row.lines,
    place: row.pointer || null,
    quote: quote(row),
  });
  useChangeNavigator({
    step(by) {
      if (cursor && !cursor.change) return true;
      const edge = by > 0 ? sight.first - 1 : sight.first + sight.count;
      const next = step(page, isInSight && cursor?.change ? cursor.change.row : edge, by);
      if (next) moveTo(next);
      return next !== null;
    },
    decide(verdict) {
      if (!onDecide) return toast("This view is out of date, so nothing was decided. V shows the lines.");
      if (isInSight && currentId) return decide(verdict, currentId);
      reveal();
      sayOutOfSight();
    },
    anchor: () => (current ? anchorOf(current) : null),
  });

  const actions = (row: TreeRow, id: string): ReactElement => (
    <>
      <slots.CommentButton anchor={anchorOf(row)} />
      {onDecide && <VerdictButtons isCurrent={id === currentId} onDecide={(verdict) => decide(verdict, id)} />}
    </>
  );

  return (
    <>
      <div
        ref={viewport.attach}
        data-scroller
        role="tree"
        aria-label="Changed values"
        tabIndex={0}
        className={parts.scroller}
      >
        <div className={parts.rows}>
          {positions.map((position) => {
            const row = rowAt(position);
            const change = row?.change;
            return (
              row && (
                <ChangeRow
                  key={position}
                  row={row}
                  top={viewport.topOf(position, sight.shift)}
                  isCurrent={currentId !== undefined && change?.id === currentId}
                  onChoose={() => change && setPlace({ page, cursor: { row: position, change } })}
                  actions={change && change.row === position && actions(row, change.id)}
                />
              )
            );
          })}
        </div>
      </div>
      <Detail row={current} total={page.added + page.deleted + page.modified} />
    </>
  );
}
