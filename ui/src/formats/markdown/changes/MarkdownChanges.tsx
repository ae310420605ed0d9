import { Check, FileText, Undo2 } from "lucide-react";
import { useMemo, useState, type MouseEvent, type ReactElement, type ReactNode } from "react";
import type { DocumentChanges, PageRequest, Verdict } from "../../../host";
import { Button, EmptyState, IconButton, Loading, Notice } from "../../../shared";
import type { ViewProps } from "../../format";
import { ViewEncodingMenu } from "../../parts/Problems";
import { OnlyUnshown, Remarks } from "../../parts/Unshown";
import { useComparison } from "../../parts/useComparison";
import { slots } from "../../slots";
import { anchorsIn } from "../blocks";
import { PicturesContext } from "../linkTargets";
import { Page } from "../Page";
import { anchorOn, layOut, type Piece } from "./layout";
import styles from "./Marked.module.css";
import { MarkedGroup } from "./MarkedGroup";
import { useChanges, type Extent } from "./useChanges";

export const FIRST_PAGE: PageRequest = { first: null, count: 0, unchanged: true };

/** A document with its changes marked in it. One that `isContainer` has no lines or encoding. */
export function MarkdownChanges({ isContainer, ...view }: ViewProps & { isContainer?: boolean }): ReactElement {
  const [whole, onWhole] = useState(FIRST_PAGE.unchanged);
  const { shown, error } = useComparison(view, { ...FIRST_PAGE, unchanged: whole });
  const document = shown?.changes.kind === "document" ? shown.changes : undefined;
  const undecoded = isContainer ? [] : (shown?.problems ?? []);
  return (
    <div className={styles.view} data-compare="document">
      {!document ? (
        <Loading label="Reading the file" />
      ) : isContainer && document.blocks.every(({ change }) => change === null) ? (
        <OnlyUnshown title="The document reads the same" versions={view.versions} />
      ) : (
        <PicturesContext value={document.pictures}>
          <Marked {...{ view, document, whole, onWhole }} />
        </PicturesContext>
      )}
      {undecoded.map((problem) => (
        <Notice key={problem} tone="warning" actions={<ViewEncodingMenu view={view} />}>
          {problem}
        </Notice>
      ))}
      <Remarks
        shown={shown && !isContainer ? { ...shown, problems: [] } : shown}
        error={error}
        versions={view.versions}
      />
    </div>
  );
}

function Marked({ view, document, ...extent }: Extent & { view: ViewProps; document: DocumentChanges }): ReactElement {
  const { groups, changes } = useMemo(() => layOut(document.blocks), [document]);
  const anchors = useMemo(
    () => anchorsIn(groups.map(({ pieces: [first] }) => (first?.status === "removed" ? undefined : first?.element))),
    [groups],
  );
  const toc = useMemo(() => document.toc.filter(({ id }) => anchors.has(id)), [document, anchors]);
  const piecesOf = useMemo(() => new Map(changes.map(({ id, pieces }) => [id, pieces])), [changes]);
  const { page, cursor, decide, toolbar } = useChanges(
    view,
    changes,
    ({ pieces }) => anchorOn(view.versions, pieces),
    extent,
  );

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

  return (
    <>
      {toolbar}
      <Page
        ref={page}
        view={view}
        blocks={groups}
        anchors={anchors}
        toc={toc}
        className={styles.marked}
        onScroll={cursor.followScroll}
        drawBlock={(group) => (
          <MarkedGroup group={group} current={cursor.change?.id} controls={controls} onPoint={cursor.point} />
        )}
      />
    </>
  );
}
