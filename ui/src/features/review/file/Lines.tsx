import clsx from "clsx";
import { Space } from "lucide-react";
import {
  memo,
  useCallback,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type MouseEvent,
  type ReactElement,
  type ReactNode,
} from "react";
import { useSavedState } from "../../../data";
import { VerdictButtons } from "../../../formats";
import type { FileDiff, HunkId } from "../../../host";
import { Button, count, Notice } from "../../../shared";
import type { Span } from "../../../shared/wordMarks";
import { Slot } from "../comments/Movable";
import { ChangeCard } from "../diff/ChangeCard";
import { Controls, StopNote } from "../diff/Controls";
import styles from "../diff/Diff.module.css";
import { Cut } from "../diff/DiffView";
import { FoldRow, PackageRow } from "../diff/FoldRow";
import { Gap } from "../diff/Gap";
import { LineRow } from "../diff/LineRow";
import { scopeOf } from "../diff/lines";
import { PreparedDiff } from "../diff/PreparedDiff";
import { RowLayout } from "../diff/RowLayout";
import { keyOf, type Row } from "../diff/rows";
import { SideScroller } from "../diff/SideScroller";
import { useSearchHighlights } from "../diff/useSearchHighlights";
import { editorHome } from "../edit/drafts";
import { useReview, useSessionReview } from "../state/context";
import type { FileOverview } from "../state/overview";
import type { OpenFile } from "../state/state";
import { currentStop, cursorOn, isDecidable, planFor, type FilePlan } from "../state/stops";
import { Finder } from "./Finder";
import { LineAnnotations, LooseComments } from "./LineAnnotations";
import { LineMenu, menuAt, type MenuRequest } from "./LineMenu";
import reading from "./Reading.module.css";
import type { Scroll } from "./Scroll";
import { useAnnotations, type Annotations } from "./useAnnotations";
import { useRows } from "./useRows";
import { useSources } from "./useSources";

interface Props {
  file: OpenFile;
  diff: FileDiff;
  scroll: Scroll;
  split: boolean;
  isCurrent: boolean;
}

const NO_PLAN: FilePlan = { parts: [], stops: [] };

/** One file's diff, as a stretch of the scroll. Only the rows near the screen are drawn. */
export function Lines({ file, diff, scroll, split, isCurrent }: Props): ReactElement {
  const { model } = useSessionReview();
  const { path } = diff;
  const prepared = PreparedDiff.of(diff);
  const { sides } = prepared;
  const plan = useReview((state) => planFor(file, state)) ?? NO_PLAN;
  const current = useReview((state) => (isCurrent ? currentStop(state) : undefined));
  const pending = useReview((state) => state.pending);
  const query = useReview((state) => (isCurrent ? state.query : null));
  const annotations = useAnnotations(file, prepared, plan.parts);
  const sources = useSources(path, file.marks);
  const { rows, found, target, keepFound } = useRows({
    file,
    prepared,
    plan,
    split,
    query,
    annotated: annotations.lines,
  });
  const stops = useMemo(() => new Map(plan.stops.map((stop) => [stop.key, stop])), [plan]);

  const list = useRef<HTMLDivElement>(null);
  const [heights] = useState(() => new Map<string, number>());
  const layout = useMemo(() => new RowLayout(rows, sides, heights), [rows, sides, heights]);
  const [range, draw] = useState<Span>([0, 0]);
  useLayoutEffect(() => {
    if (!list.current) return;
    const isReady = (key: string): boolean => {
      const label = stops.get(key)?.label;
      return label?.type !== "edit" || label.edit.old.lines === 0 || sources.has(label.edit.id);
    };
    scroll.lists.set(path, { layout, element: list.current, range, draw, target, isReady });
    return () => void scroll.lists.delete(path);
  }, [scroll, path, layout, range, target, stops, sources]);
  // Any render may have changed a row's height.
  useLayoutEffect(() => scroll.schedule());
  useSearchHighlights(list, found.query);
  // What was found must not lie beyond the edge.
  const wraps = useSavedState((saved) => saved.wrapLines) || found.query !== "";

  const [menu, setMenu] = useState<MenuRequest>();
  const closeMenu = useCallback(() => setMenu(undefined), []);
  /** Makes the stop of the row under the pointer the current one. */
  const point = ({ target }: MouseEvent): Row | undefined => {
    const element = target instanceof Element ? target.closest<HTMLElement>("[data-index]") : null;
    const row = element ? rows[Number(element.dataset.index)] : undefined;
    const stop = stops.get(row?.stop ?? "");
    if (stop && isDecidable(stop) && stop !== currentStop(model.state)) model.point(cursorOn(path, stop));
    return row;
  };
  const onContextMenu = (event: MouseEvent): void => {
    const row = point(event);
    if (!row || (event.target instanceof Element && event.target.closest("[data-typing]"))) return;
    event.preventDefault();
    setMenu(menuAt(event, row, stops.get(row.stop ?? "")));
  };

  const [first, last] = useMemo(
    () => [
      rows.findIndex(({ stop }) => stop === current?.key),
      rows.findLastIndex(({ stop }) => stop === current?.key),
    ],
    [rows, current],
  );
  const [from, to] = [Math.min(range[0], rows.length), Math.min(range[1], rows.length)];
  const digits = Math.max(3, String(Math.max(sides.old.length, sides.new.length)).length);
  const isEditing = useMemo(() => rows.some(({ type }) => type === "editor"), [rows]);

  return (
    <>
      {plan.hidden && <Spacing diff={diff} hidden={plan.hidden} />}
      <LooseComments annotations={annotations} />
      {query !== null && (
        <div className={reading.finding}>
          <Finder query={query} found={found} onClose={keepFound} />
        </div>
      )}
      <div
        className={clsx(styles.lines, !wraps && styles.unwrapped, split && styles.halves)}
        style={{ ["--digits" as string]: digits }}
      >
        <div
          ref={list}
          className={styles.list}
          style={{
            paddingTop: layout.topOf(from),
            paddingBottom: layout.topOf(rows.length) - layout.topOf(Math.max(from, to)),
          }}
          onMouseDownCapture={point}
          onContextMenu={onContextMenu}
        >
          {rows.slice(from, to).map((row, offset) => (
            <div
              key={keyOf(row)}
              className={styles.row}
              data-index={from + offset}
              data-sought={from + offset === target?.index || undefined}
              data-decided={
                (pending.size > 0 && stops.get(row.stop ?? "")?.hunks.every(({ id }) => pending.has(id))) || undefined
              }
            >
              <RowView
                {...{ row, prepared, annotations, split }}
                marks={file.marks}
                source={row.type === "line" && row.edit ? sources.get(row.edit.id) : undefined}
              />
            </div>
          ))}
          {current && first >= 0 && !isEditing && (
            <div
              className={styles.cursor}
              data-above={rows[first]?.type === "line" || undefined}
              style={{ top: layout.topOf(first), height: layout.topOf(last + 1) - layout.topOf(first) }}
            >
              <Controls file={file} prepared={prepared} stop={current} form="floating" isCurrent />
            </div>
          )}
        </div>
        {!wraps && <SideScroller sides={sides} split={split} rows={list} />}
      </div>
      {menu && <LineMenu request={menu} file={file} diff={diff} onClose={closeMenu} />}
    </>
  );
}

interface RowProps {
  row: Row;
  prepared: PreparedDiff;
  /** The file that an edit's lines came from. */
  source: PreparedDiff | undefined;
  marks: FileOverview | undefined;
  annotations: Annotations;
  split: boolean;
}

const RowView = memo(function RowView({ row, prepared, source, marks, annotations, split }: RowProps): ReactNode {
  const { model } = useSessionReview();
  const { diff, sides } = prepared;
  const { path } = diff;
  switch (row.type) {
    case "header":
      return <StopNote stop={row.of} prepared={prepared} />;
    case "card":
      return <ChangeCard diff={diff} change={row.change} sides={sides} />;
    case "gap": {
      const scope = marks?.file.scopes.findLast(
        ({ start, lines }) => start <= row.next && row.next < start + lines - 1,
      );
      const symbol = marks?.file.scopes.length ? scope && `${scope.kind} ${scope.name}` : scopeOf(sides.new, row.next);
      const unfold = (span: Span): void =>
        model.setOpenings(path, { unfolded: [...model.openingsOf(path).unfolded, span] });
      return <Gap {...row} symbol={row.last ? null : symbol} onUnfold={unfold} />;
    }
    case "fold": {
      const toggle = (): void =>
        model.setOpenings(path, { folds: { ...model.openingsOf(path).folds, [row.of.key]: !row.isOpen } });
      return <FoldRow row={row} onToggle={toggle} />;
    }
    case "package":
      return <PackageRow change={row.change} />;
    case "line": {
      const isEarly = row.edit && !source && row.edit.old.lines > 0;
      // This file's own old lines must not stand in for those that are on their way.
      const against = source ?? (isEarly ? PreparedDiff.EMPTY : undefined);
      return (
        <>
          <LineRow
            row={row}
            prepared={against ? prepared.against(against) : prepared}
            lineStyle={split ? "split" : "unified"}
          />
          <LineAnnotations diff={diff} row={row} annotations={annotations} />
        </>
      );
    }
    case "editor":
      return <Slot home={editorHome(model.session)} />;
    case "cut":
      return <Cut />;
  }
});

/** Says what is left out. */
function Spacing({ diff, hidden }: { diff: FileDiff; hidden: ReadonlySet<HunkId> }): ReactElement {
  const { model, decisions } = useSessionReview();
  const own = diff.hunks.filter(({ id, ownership }) => hidden.has(id) && ownership === "own").map(({ id }) => id);
  const actions = (
    <>
      {own.length > 0 && !model.scope && (
        <VerdictButtons what="these" onDecide={(verdict) => decisions.onChanges(verdict, diff.path, own)} />
      )}
      <Button keys="I" onClick={() => model.toggleSpacing()}>
        Show
      </Button>
    </>
  );
  return (
    <Notice icon={Space} actions={actions}>
      {hidden.size > 0 ? `${count(hidden.size, "change")} of white space alone hidden.` : "White space is ignored."}
    </Notice>
  );
}
