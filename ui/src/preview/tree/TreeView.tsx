import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ChevronRight, ChevronsDownUp, ChevronsUpDown } from "lucide-react";
import {
  memo,
  useDeferredValue,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactElement,
} from "react";
import { showText } from "../../engine";
import { IconButton, count } from "../../shared";
import { CopyButton, asksToCopy, copy } from "../parts/copy";
import { rowAfter } from "../parts/cursor";
import { Frame } from "../parts/Frame";
import { Marked, clip, patternOf } from "../parts/Marked";
import parts from "../parts/parts.module.css";
import { parseDocuments, textOf, type JsonNode } from "./nodes";
import { find, flatten, levelsToOpen, showPathOf, type Row } from "./rows";
import styles from "./Tree.module.css";

const ROW_HEIGHT = 22;
const INDENT = 16;
const NONE = new Map<string, boolean>();

export function TreeView({ documents }: { documents: string[] }): ReactElement {
  const roots = useMemo(() => parseDocuments(documents), [documents]);
  const [query, setQuery] = useState("");
  const [levels, setLevels] = useState(() => levelsToOpen(roots));
  // A search has its own open nodes, so that clearing it brings the tree back as it was.
  const [browsing, setBrowsing] = useState(NONE);
  const [searching, setSearching] = useState(NONE);
  const [cursorId, setCursorId] = useState<string>();
  const search = useDeferredValue(query);

  const pattern = useMemo(() => patternOf(search), [search]);
  const found = useMemo(() => pattern && find(roots, pattern), [roots, pattern]);
  const [toggled, setToggled] = found ? [searching, setSearching] : [browsing, setBrowsing];
  const rows = useMemo(() => flatten(roots, levels, toggled, found), [roots, levels, toggled, found]);
  const at = useMemo(() => rows.findIndex(({ id }) => id === cursorId), [rows, cursorId]);
  const cursor = rows[at];

  const scroller = useRef<HTMLDivElement>(null);
  const elementId = useId();
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: 6,
    paddingEnd: 6,
    overscan: 12,
  });
  useLayoutEffect(() => scroller.current?.scrollTo({ top: 0 }), [pattern]);

  const toggle = (row: Row): void => setToggled(new Map(toggled).set(row.id, !row.open));
  const changeQuery = (next: string): void => {
    setQuery(next);
    setSearching(NONE);
  };
  const openTo = (depth: number): void => {
    changeQuery("");
    setBrowsing(NONE);
    setLevels(depth);
  };
  const moveTo = (index: number): void => {
    if (!rows[index]) return;
    setCursorId(rows[index].id);
    list.scrollToIndex(index);
  };

  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    if (event.altKey || event.shiftKey) return;
    const next = rowAfter(event.key, at, rows.length, Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT));
    if (next !== undefined) moveTo(next);
    else if (!cursor) return;
    else if (event.key === "Enter" || event.key === " ") toggle(cursor);
    else if (event.key === (cursor.open ? "ArrowLeft" : "ArrowRight")) toggle(cursor);
    else if (event.key === "ArrowRight") moveTo(at + 1);
    else if (event.key === "ArrowLeft") moveTo(cursor.parent ? rows.indexOf(cursor.parent) : at);
    else if (asksToCopy(event)) copy(textOf(cursor.node));
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <Frame
      search={{ label: "Search keys and values", value: query, onChange: changeQuery }}
      tools={
        <>
          <span role="status">
            {found ? count(found.matches.size, "match", "matches") : roots.length > 1 && count(roots.length, "record")}
          </span>
          <span className={parts.end}>
            <IconButton icon={ChevronsUpDown} label="Expand all" onClick={() => openTo(Infinity)} />
            <IconButton icon={ChevronsDownUp} label="Collapse all" onClick={() => openTo(roots.length > 1 ? 0 : 1)} />
          </span>
        </>
      }
    >
      <div
        ref={scroller}
        data-scroller
        role="tree"
        aria-label="JSON"
        aria-activedescendant={cursor && elementId}
        tabIndex={0}
        className={clsx(parts.scroller, styles.tree)}
        onKeyDown={onKeyDown}
      >
        <div className={parts.rows} style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const row = rows[index];
            if (!row) return null;
            const branch = row.node.children.length > 0;
            return (
              <div
                key={row.id}
                id={row === cursor ? elementId : undefined}
                role="treeitem"
                aria-level={row.depth + 1}
                aria-expanded={branch ? row.open : undefined}
                aria-selected={row === cursor}
                className={clsx(parts.row, styles.row)}
                style={{ top: start, height: ROW_HEIGHT }}
                onClick={() => {
                  setCursorId(row.id);
                  if (branch) toggle(row);
                }}
              >
                <span className={styles.guides} style={{ width: row.depth * INDENT }} />
                <span className={styles.twisty}>{branch && <ChevronRight size={13} />}</span>
                <Entry node={row.node} open={row.open} pattern={pattern} />
              </div>
            );
          })}
        </div>
      </div>
      {rows.length === 0 && <p className={parts.none}>No key or value matches.</p>}
      {cursor && (
        <div className={parts.footer}>
          <output className={styles.path}>{showText(clip(showPathOf(cursor)))}</output>
          <CopyButton text={showPathOf(cursor)} label="Copy path" />
          <CopyButton text={textOf(cursor.node)} label="Copy value" />
        </div>
      )}
    </Frame>
  );
}

const Entry = memo(function Entry({
  node,
  open,
  pattern,
}: {
  node: JsonNode;
  open: boolean;
  pattern: RegExp | null;
}): ReactElement {
  const { key, type, json, children } = node;
  const text = type === "string" ? clip(JSON.stringify(textOf(node))) : json;
  return (
    <span className={styles.entry} title={type === "string" && text.length > 40 ? showText(text) : undefined}>
      {key !== null && (
        <>
          <span className={typeof key === "number" ? styles.aside : undefined}>
            <Marked text={key === "" ? '""' : String(key)} pattern={typeof key === "number" ? null : pattern} />
          </span>
          <span className={styles.aside}>: </span>
        </>
      )}
      {children.length === 0 ? (
        <span className={styles[type]}>
          <Marked text={text} pattern={pattern} />
        </span>
      ) : (
        <span className={styles.aside}>
          <span className={styles.size}>{count(children.length, type === "array" ? "item" : "key")}</span>
          {!open && ` ${showText(json.slice(0, 200))}`}
        </span>
      )}
    </span>
  );
});
