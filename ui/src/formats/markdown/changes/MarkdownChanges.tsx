import { Check, ChevronDown, ChevronUp, FileText, FoldVertical, Undo2 } from "lucide-react";
import { useMemo, useRef, useState, type MouseEvent, type ReactElement, type ReactNode } from "react";
import type { DocumentChanges, PageRequest, Verdict } from "../../../host";
import { Button, count, EmptyState, IconButton, Loading, Notice, useCommands } from "../../../shared";
import { useChangeNavigator, type ViewProps } from "../../format";
import { sayDecided, sayLinesDecide, sayOutOfSight } from "../../parts/changeNavigation";
import parts from "../../parts/parts.module.css";
import { ViewEncodingMenu } from "../../parts/Problems";
import { useComparison } from "../../parts/useComparison";
import { VerdictButtons } from "../../parts/VerdictButtons";
import { slots } from "../../slots";
import { anchorsIn } from "../blocks";
import { Page, type PageHandle } from "../Page";
import { anchorOn, layOut, type Piece } from "./layout";
import styles from "./Marked.module.css";
import { MarkedGroup } from "./MarkedGroup";
import { useCursor } from "./useCursor";

export const FIRST_PAGE: PageRequest = { first: null, count: 0, unchanged: true };

/** A document with its changes marked in it, each to be decided where it stands. */
export function MarkdownChanges(view: ViewProps): ReactElement {
  const [whole, setWhole] = useState(FIRST_PAGE.unchanged);
  const { shown, error } = useComparison(view, { ...FIRST_PAGE, unchanged: whole });
  const menu = <ViewEncodingMenu view={view} />;
  return (
    <div className={styles.view} data-compare="document">
      {shown?.changes.kind === "document" ? (
        <Marked view={view} document={shown.changes} whole={whole} onWhole={setWhole} />
      ) : (
        <Loading label="Reading the file" />
      )}
      {shown?.problems.map((problem) => (
        <Notice key={problem} tone="warning" actions={menu}>
          {problem}
        </Notice>
      ))}
      {shown && error && error.code !== "not-found" && (
        <Notice tone="error">{`This view may be out of date. ${error.message}`}</Notice>
      )}
    </div>
  );
}

interface Props {
  view: ViewProps;
  document: DocumentChanges;
  whole: boolean;
  onWhole: (whole: boolean) => void;
}

function Marked({ view, document, whole, onWhole }: Props): ReactElement {
  const { groups, changes } = useMemo(() => layOut(document.blocks), [document]);
  const anchors = useMemo(
    () => anchorsIn(groups.map(({ pieces: [first] }) => (first?.status === "removed" ? undefined : first?.element))),
    [groups],
  );
  const toc = useMemo(() => document.toc.filter(({ id }) => anchors.has(id)), [document, anchors]);
  const piecesOf = useMemo(() => new Map(changes.map(({ id, pieces }) => [id, pieces])), [changes]);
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
  useChangeNavigator({
    step: cursor.step,
    decide: decideCurrent,
    anchor: () => (change ? anchorOn(view.versions, change.pieces) : null),
  });
  const toggle = { title: whole ? "Show only the document’s changes" : "Show the whole document", icon: FoldVertical };
  useCommands("Review", [{ ...toggle, id: "document.whole", run: () => onWhole(!whole) }]);

  if (changes.length === 0) {
    const showLines = <Button onClick={() => view.onShowText()}>Show the lines</Button>;
    return (
      <EmptyState icon={FileText} title="The document reads the same" actions={showLines}>
        Only its line endings or its encoding differ.
      </EmptyState>
    );
  }

  const decideOn = (verdict: Verdict, id: string) => (event: MouseEvent) => {
    event.stopPropagation();
    decide(verdict, id);
  };
  const controls = (piece: Piece): ReactNode => {
    const id = piece.change;
    if (id !== null && !piece.leads) return null;
    return (
      <>
        <slots.CommentButton anchor={anchorOn(view.versions, piecesOf.get(id ?? "") ?? [piece])} />
        {id !== null && view.onDecide && (
          <>
            <IconButton icon={Undo2} label="Revert this change" onClick={decideOn("revert", id)} />
            <IconButton icon={Check} label="Accept this change" onClick={decideOn("accept", id)} />
          </>
        )}
      </>
    );
  };
  const isLast = cursor.at === changes.length - 1;

  return (
    <>
      <div className={parts.toolbar}>
        <span role="status">{`${cursor.at + 1} of ${count(changes.length, "change")}`}</span>
        <IconButton
          icon={ChevronUp}
          label="Previous change"
          keys="K"
          disabled={cursor.at === 0}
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
      <Page
        ref={page}
        view={view}
        blocks={groups}
        anchors={anchors}
        toc={toc}
        className={styles.marked}
        onScroll={cursor.followScroll}
        drawBlock={(group) => (
          <MarkedGroup group={group} current={change?.id} controls={controls} onPoint={cursor.point} />
        )}
      />
    </>
  );
}
