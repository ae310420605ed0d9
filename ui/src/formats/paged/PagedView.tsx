import { useContext, useEffect, useEffectEvent, useMemo, useState, type ComponentType, type ReactElement } from "react";
import { useStore } from "zustand";
import { toEngineError, type Page, type PagedTable } from "../../host";
import { Button, ErrorState, IsVisibleContext, keyName, Loading, Notice, useCommands } from "../../shared";
import type { ViewProps } from "../format";
import { FilePreview } from "../parts/FilePreview";
import { Frame } from "../parts/Frame";
import parts from "../parts/parts.module.css";
import { Problems } from "../parts/Problems";
import { patternOf } from "../parts/SearchedText";
import { actionsOf, step } from "./actions";
import { nextSort } from "./columns";
import { CurrentValue } from "./CurrentValue";
import { Lines } from "./Lines";
import styles from "./Paged.module.css";
import { Reader } from "./Reader";
import { Status } from "./Status";
import { Tools } from "./Tools";

/** What a format that has columns draws its rows with. */
export interface GridProps {
  reader: Reader;
  page: Page;
  table: PagedTable;
  pattern: RegExp | null;
  onSort: (column: number) => void;
}

interface Props extends ViewProps {
  /** Without one, the rows are lines. */
  Grid?: ComponentType<GridProps>;
  /** It has no text to fall back on. */
  isContainer?: boolean;
}

/** One version of a table, log or text of any size. */
export function PagedView(props: Props): ReactElement {
  const { versions, revision, reading, onShowText, onShown } = props;
  const { encoding, delimiter, header } = reading;
  const isTable = props.Grid !== undefined;
  const reader = useMemo(() => new Reader(versions, isTable), [versions, isTable]);
  const { page, error } = useStore(reader.store);
  useEffect(() => reader.open({ encoding, delimiter, header, key: null }), [reader, encoding, delimiter, header]);
  useEffect(() => reader.ask(), [reader, revision]);
  const shown = page !== null;
  useEffect(() => {
    if (shown) onShown();
  }, [shown, onShown]);

  if (page?.form.kind === "binary") return <FilePreview {...props} />;
  if (page) return <Opened {...props} reader={reader} page={page} />;
  return (
    <div className={styles.paged}>
      {error && props.isContainer ? (
        <Notice tone="warning">{toEngineError(error).message}</Notice>
      ) : error ? (
        <ErrorState
          error={error}
          title="This file cannot be read"
          onRetry={() => reader.ask()}
          actions={<Button onClick={() => onShowText()}>Show as text</Button>}
        />
      ) : (
        <Loading label="Reading the file" />
      )}
    </div>
  );
}

function Opened(props: Props & { reader: Reader; page: Page }): ReactElement {
  const { reader, page, versions, reading, onReading, onShowText, Grid } = props;
  const { query, error, restarted } = useStore(reader.store);
  const { form } = page;
  const [goingTo, setGoingTo] = useState(false);
  const [triedToSort, setTriedToSort] = useState(false);
  const pattern = useMemo(() => patternOf(query.text), [query.text]);
  const unsortable = form.kind === "table" ? form.unsortable : null;

  const sort = (column: number): void =>
    unsortable ? setTriedToSort(true) : reader.setQuery({ sort: nextSort(query.sort, column) });
  const actions = actionsOf(reader, page, {
    search: () => {
      const field = reader.viewport.element?.closest("[data-preview]")?.querySelector("input");
      field?.focus();
      field?.select();
    },
    goTo: () => setGoingTo(true),
    sort,
    read: onReading,
  });
  useCommands("File", actions);
  const takesKeys = useContext(IsVisibleContext);
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const { target } = event;
    const isTyped =
      target instanceof Element &&
      target.closest("input, textarea, select, [contenteditable], [role=menu], [role=dialog]");
    if (event.ctrlKey || event.metaKey || event.altKey || isTyped || !takesKeys || reader.viewport.isHidden) return;
    const keys = `${event.shiftKey && event.key !== "/" ? "Shift+" : ""}${keyName(event)}`;
    // One that is disabled says why.
    const action = actions.find((each) => each.keys === keys);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action.run();
  });
  // The review keeps the focus between files, and these keys should work from there too.
  useEffect(() => {
    const pane = reader.viewport.element?.closest<HTMLElement>("[aria-label=Review]");
    const listener = (event: KeyboardEvent): void => onKey(event);
    pane?.addEventListener("keydown", listener);
    return () => pane?.removeEventListener("keydown", listener);
  }, [reader]);

  // Notices go below, so that one which comes and goes during a write moves nothing that is being read.
  return (
    <div className={styles.paged} data-preview={reader.isTable ? "table" : "log"}>
      <Frame
        search={{
          label: `${query.only_matches ? "Filter" : "Search"} ${reader.isTable ? "rows" : "lines"}`,
          value: query.text,
          onChange: (text) => reader.setQuery({ text }),
          onStep: (by) => step(reader, "match", by),
        }}
        tools={<Tools {...{ reader, page, reading, onReading, goingTo }} onGoingTo={setGoingTo} />}
      >
        {Grid && form.kind === "table" ? (
          <Grid reader={reader} page={page} table={form} pattern={pattern} onSort={sort} />
        ) : (
          <Lines reader={reader} page={page} pattern={pattern} />
        )}
        {page.shown === 0 && !(form.kind === "table" && form.book && form.columns.length === 0 && form.book.note) && (
          <p className={parts.none}>{nothing(page, reader.isTable ? "row" : "line")}</p>
        )}
      </Frame>
      <CurrentValue reader={reader} page={page} />
      <div className={parts.notices}>
        {error !== undefined && (
          <Notice tone="error" actions={<Button onClick={() => reader.ask()}>Try again</Button>}>
            {`This view may be out of date. ${toEngineError(error).message}`}
          </Notice>
        )}
        <Problems
          problems={page.problems}
          view={props}
          showText={<Button onClick={() => onShowText()}>Show as text</Button>}
        />
        {unsortable && (triedToSort || query.sort) && <Notice>{unsortable}</Notice>}
        {page.origin === "gone" && (
          <Notice>The file was moved or deleted. A new one of this name will be followed.</Notice>
        )}
        {page.origin === "disk" && versions.scope && (
          <Notice>Shown as it is now, which may differ from what it was then.</Notice>
        )}
        {restarted && (
          <Notice actions={<Button onClick={() => reader.store.setState({ restarted: false })}>Dismiss</Button>}>
            The file was truncated or rotated. These are its new lines.
          </Notice>
        )}
      </div>
      <Status reader={reader} page={page} scope={versions.scope} />
    </div>
  );
}

function nothing({ total, work }: Page, noun: string): string {
  if (work && work.task !== "levels") return "Nothing so far.";
  return total === 0 ? `No ${noun}s yet. This view follows the file as it is written.` : `No ${noun} matches.`;
}
