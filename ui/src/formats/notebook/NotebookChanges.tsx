import { Check, NotebookText, TriangleAlert, Undo2 } from "lucide-react";
import { useMemo, useState, type MouseEvent, type ReactElement, type ReactNode } from "react";
import type { Anchor } from "../../data";
import type { ComparedCell, NotebookChanges as Compared, Verdict } from "../../host";
import { Button, EmptyState, IconButton, Loading } from "../../shared";
import type { ViewProps } from "../format";
import marked from "../markdown/changes/Marked.module.css";
import { FIRST_PAGE } from "../markdown/changes/MarkdownChanges";
import { useChanges, type Extent } from "../markdown/changes/useChanges";
import { Page } from "../markdown/Page";
import { Remarks } from "../parts/Unshown";
import { useComparison } from "../parts/useComparison";
import { slots } from "../slots";
import { Outputs, Part, promptOf, Source } from "./Cell";
import styles from "./Notebook.module.css";
import { outlineOf } from "./outline";
import { SourceLines } from "./SourceLines";

/** A block without a cell is the line about counts and metadata. */
interface Block {
  key: string;
  compared?: ComparedCell;
}

interface Change {
  id: string;
  group: number;
  anchor: Anchor;
}

export function NotebookChanges(view: ViewProps): ReactElement {
  const [whole, onWhole] = useState(FIRST_PAGE.unchanged);
  const comparison = useComparison(view, { ...FIRST_PAGE, unchanged: whole });
  const changes = comparison.shown?.changes;
  return (
    <div className={marked.view} data-compare="notebook">
      {changes?.kind === "notebook" ? (
        <Cells {...{ view, whole, onWhole }} notebook={changes} />
      ) : (
        <Loading label="Reading the file" />
      )}
      <Remarks {...comparison} versions={view.versions} />
    </div>
  );
}

function layOut({ cells, metadata }: Compared, { session, path }: ViewProps["versions"]): [Block[], Change[]] {
  const blocks: Block[] = cells.map((compared) => ({
    key: `${compared.status === "removed" ? "was" : "is"} ${compared.number}`,
    compared,
  }));
  const changes = cells.flatMap(({ id, source, outputs, number, line, status, cell }, group) => {
    const place = `${status === "removed" ? "removed cell" : "cell"} ${number}`;
    const anchor = { session, path, line, lines: line === null ? 0 : 1, place, quote: cell.source };
    return [id, source?.id, outputs?.id].flatMap((id) => (id ? [{ id, group, anchor }] : []));
  });
  if (metadata) {
    const anchor = { session, path, line: null, lines: 0, place: "the metadata", quote: metadata.text };
    changes.push({ id: metadata.id, group: blocks.push({ key: "metadata" }) - 1, anchor });
  }
  return [blocks, changes];
}

function Cells({ view, notebook, ...extent }: Extent & { view: ViewProps; notebook: Compared }): ReactElement {
  const { language, metadata } = notebook;
  const [blocks, changes] = useMemo(() => layOut(notebook, view.versions), [notebook, view.versions]);
  const outline = useMemo(
    () => outlineOf(notebook.cells.map(({ cell, status }) => (status === "removed" ? undefined : cell))),
    [notebook],
  );
  const anchors = useMemo(() => new Map(changes.map(({ id, anchor }) => [id, anchor])), [changes]);
  const { page, cursor, decide, toolbar } = useChanges(view, changes, ({ anchor }) => anchor, extent);
  if (changes.length === 0) {
    const showLines = <Button onClick={() => view.onShowText()}>Show the lines</Button>;
    return (
      <EmptyState icon={NotebookText} title="The cells are the same" actions={showLines}>
        Only the layout of the file’s JSON differs.
      </EmptyState>
    );
  }

  const piece = (id: string, what: string, status: string, children: ReactNode): ReactElement => {
    const decideOn = (verdict: Verdict) => (event: MouseEvent) => (event.stopPropagation(), decide(verdict, id));
    const anchor = anchors.get(id);
    return (
      <div
        className={marked.piece}
        data-status={status}
        data-difference={id}
        data-current={id === cursor.change?.id || undefined}
        onClick={() => cursor.point(id)}
      >
        <span className={marked.controls}>
          {anchor && <slots.CommentButton anchor={anchor} />}
          {view.onDecide && (
            <>
              <IconButton icon={Undo2} label={`Revert ${what}`} onClick={decideOn("revert")} />
              <IconButton icon={Check} label={`Accept ${what}`} onClick={decideOn("accept")} />
            </>
          )}
        </span>
        {children}
      </div>
    );
  };

  const drawBlock = ({ compared }: Block): ReactNode => {
    if (!compared) return metadata && piece(metadata.id, "the metadata", "edited", <Label>{metadata.text}</Label>);
    const { id, status, cell, note, source, outputs, warning, number } = compared;
    const prompt = promptOf(cell);
    const code = (
      <Part margin={prompt}>
        {source ? (
          <SourceLines lines={source.lines} language={cell.type === "code" ? language : "md"} />
        ) : (
          <Source {...{ cell, language }} />
        )}
      </Part>
    );
    const results = (outputs !== null || cell.outputs.length > 0) && (
      <>
        {outputs && (
          <Part margin={<del>Before</del>}>
            {outputs.old.length > 0 ? <Outputs outputs={outputs.old} /> : <p className={styles.note}>No output</p>}
          </Part>
        )}
        <Part margin={outputs && <ins>After</ins>}>
          {cell.outputs.length > 0 ? <Outputs outputs={cell.outputs} /> : <p className={styles.note}>No output</p>}
        </Part>
      </>
    );
    const label = <Label>{note ?? `Cell ${number} was ${status}`}</Label>;
    const alert = warning && (
      <Part>
        <p className={styles.warning}>
          <TriangleAlert size={13} /> {warning}
        </p>
      </Part>
    );
    if (id !== null && !source && !outputs) {
      return piece(
        id,
        "this cell",
        status === "kept" ? "edited" : status,
        <>
          {label}
          {code}
          {results}
          {alert}
        </>,
      );
    }
    return (
      <>
        {id !== null && piece(id, "this move", "edited", label)}
        {source ? piece(source.id, "this source", "edited", code) : <div className={marked.piece}>{code}</div>}
        {outputs
          ? piece(outputs.id, "these outputs", "edited", results)
          : results && <div className={marked.piece}>{results}</div>}
        {alert}
      </>
    );
  };

  return (
    <>
      {toolbar}
      <Page
        ref={page}
        {...{ view, blocks, drawBlock, ...outline }}
        className={`${marked.marked} ${styles.notebook}`}
        onScroll={cursor.followScroll}
      />
    </>
  );
}

function Label({ children }: { children: string }): ReactElement {
  return (
    <Part>
      <p className={styles.note}>{children}</p>
    </Part>
  );
}
