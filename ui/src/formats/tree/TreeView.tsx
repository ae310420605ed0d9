import clsx from "clsx";
import { ChevronRight, ChevronsDownUp, ChevronsUpDown, Copy, CornerDownRight } from "lucide-react";
import {
  useDeferredValue,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactElement,
} from "react";
import { copyText } from "../../data";
import { count, IconButton, toast, useCommands } from "../../shared";
import { useFixedHeightRows } from "../../shared/useFixedHeightRows";
import { asksToCopy } from "../parts/copy";
import { rowAfter } from "../parts/cursor";
import { Frame } from "../parts/Frame";
import parts from "../parts/parts.module.css";
import { patternOf } from "../parts/SearchedText";
import { Entry, IndentGuides } from "./Entry";
import { parseDocuments } from "./nodes";
import { Breadcrumb, PathField } from "./PathBar";
import { follow, parsePath } from "./paths";
import {
  find,
  flatten,
  idsAlong,
  levelsToOpen,
  MAX_MATCHES,
  ROWS_AT_FIRST,
  ROWS_AT_MOST,
  showPathOf,
  type Found,
  type Row,
} from "./rows";
import styles from "./Tree.module.css";

const ROW_HEIGHT = 22;
const NONE = new Map<string, boolean>();

export function TreeView({ documents }: { documents: string[] }): ReactElement {
  const roots = useMemo(() => parseDocuments(documents), [documents]);
  const [query, setQuery] = useState("");
  const [levels, setLevels] = useState(() => levelsToOpen(roots, ROWS_AT_FIRST));
  // A search has its own open nodes, so that clearing it brings the tree back as it was.
  const [browsing, setBrowsing] = useState(NONE);
  const [searching, setSearching] = useState(NONE);
  const [cursorId, setCursorId] = useState<string>();
  const [asking, setAsking] = useState(false);
  /** The row that a path has led to, until it has been scrolled to. */
  const awaited = useRef<string>(undefined);
  const search = useDeferredValue(query);

  const pattern = useMemo(() => patternOf(search), [search]);
  const found = useMemo(() => pattern && find(roots, pattern), [roots, pattern]);
  const [toggled, setToggled] = found ? [searching, setSearching] : [browsing, setBrowsing];
  const rows = useMemo(() => flatten(roots, levels, toggled, found), [roots, levels, toggled, found]);
  const at = useMemo(() => rows.findIndex(({ id }) => id === cursorId), [rows, cursorId]);
  const cursor = rows[at];

  const elementId = useId();
  const [list, scroller] = useFixedHeightRows(rows.length, ROW_HEIGHT, {
    paddingStart: 6,
    paddingEnd: 6,
    overscan: 12,
  });
  useLayoutEffect(() => scroller.current?.scrollTo({ top: 0 }), [scroller, pattern]);
  useLayoutEffect(() => {
    if (found || awaited.current === undefined || awaited.current !== cursor?.id) return;
    awaited.current = undefined;
    list.scrollToIndex(at, { align: "center" });
  });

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

  const goTo = (path: string): string | undefined => {
    const { nodes, missing } = follow(roots, parsePath(path));
    const ids = idsAlong(nodes);
    changeQuery("");
    setBrowsing(new Map([...browsing, ...ids.map((id) => [id, true] as const)]));
    setCursorId((awaited.current = ids.at(-1)));
    return missing;
  };
  const expand = (): void => openTo(levelsToOpen(roots, ROWS_AT_MOST));
  const collapse = (): void => openTo(roots.length > 1 ? 0 : 1);
  // With no cursor, the breadcrumb follows the scroll.
  const marked = cursor ?? rows[list.range?.startIndex ?? 0];
  useCommands("Review", [
    { id: "tree-go", title: "Go to a path", icon: CornerDownRight, run: () => setAsking(true) },
    {
      id: "tree-path",
      title: "Copy this value’s path",
      icon: Copy,
      disabled: !marked,
      run: () => marked && copyText(showPathOf(marked)),
    },
    {
      id: "tree-value",
      title: "Copy this value",
      icon: Copy,
      disabled: !marked,
      run: () => marked && copyText(marked.node.text),
    },
    { id: "tree-expand", title: "Expand all values", icon: ChevronsUpDown, run: expand },
    { id: "tree-collapse", title: "Collapse all values", icon: ChevronsDownUp, run: collapse },
  ]);

  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    if (event.altKey || event.shiftKey) return;
    const next = rowAfter(event.key, at, rows.length, Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT));
    if (next !== undefined) moveTo(next);
    else if (event.key === "g" && !event.ctrlKey && !event.metaKey) setAsking(true);
    else if (!cursor && asksToCopy(event)) toast("Nothing is selected. Click a value first.");
    else if (!cursor) return;
    else if (event.key === "Enter" || event.key === " ") toggle(cursor);
    else if (event.key === (cursor.open ? "ArrowLeft" : "ArrowRight")) toggle(cursor);
    else if (event.key === "ArrowRight") moveTo(at + 1);
    else if (event.key === "ArrowLeft") moveTo(cursor.parent ? rows.indexOf(cursor.parent) : at);
    else if (asksToCopy(event)) copyText(cursor.node.text);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <Frame
      search={{ label: "Search keys and values", value: query, onChange: changeQuery }}
      tools={
        <>
          <span role="status">{found ? describe(found) : roots.length > 1 && count(roots.length, "record")}</span>
          <span className={parts.end}>
            <IconButton icon={ChevronsUpDown} label="Expand all" onClick={expand} />
            <IconButton icon={ChevronsDownUp} label="Collapse all" onClick={collapse} />
          </span>
        </>
      }
    >
      <div
        ref={scroller}
        data-scroller
        role="tree"
        aria-label="Values"
        aria-activedescendant={cursor && elementId}
        tabIndex={0}
        className={clsx(parts.scroller, styles.tree)}
        onKeyDown={onKeyDown}
      >
        <div className={parts.rows} style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const row = rows[index];
            if (!row) return null;
            const branch = row.node.isBranch;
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
                <IndentGuides depth={row.depth} />
                <span className={styles.twisty}>{branch && <ChevronRight size={13} />}</span>
                <Entry node={row.node} open={row.open} pattern={pattern} />
              </div>
            );
          })}
        </div>
      </div>
      {rows.length === 0 && <p className={parts.none}>No key or value matches.</p>}
      {asking ? (
        <PathField
          onGo={goTo}
          onClose={() => {
            setAsking(false);
            scroller.current?.focus();
          }}
        />
      ) : (
        marked && (
          <Breadcrumb row={marked} onChoose={(row) => moveTo(rows.indexOf(row))} onAsk={() => setAsking(true)} />
        )
      )}
    </Frame>
  );
}

function describe({ matches }: Found): string {
  return `${matches.size === MAX_MATCHES ? "The first " : ""}${count(matches.size, "match", "matches")}`;
}
