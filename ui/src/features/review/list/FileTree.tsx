import { ChevronDown, ChevronRight, File } from "lucide-react";
import { useContext, useEffect, type KeyboardEvent, type ReactElement } from "react";
import { useStore } from "zustand";
import { ErrorNotice, IsVisibleContext, Loading, PathLabel, Pill, SearchField } from "../../../shared";
import { baseName, showPath } from "../../../shared/text";
import { focusReview } from "../focus";
import { useReview, useSessionReview } from "../state/context";
import type { TreeRow } from "../state/tree";
import { KindLetter } from "./FileRow";
import styles from "./List.module.css";
import { ListPane } from "./ListPane";
import { VirtualList } from "./VirtualList";

export function FileTree(): ReactElement {
  const { model } = useSessionReview();
  const { rows, filter, error } = useStore(model.allFiles.store);
  const selected = useReview(({ cursor }) => cursor?.path);
  const isOnShow = useContext(IsVisibleContext);
  useEffect(() => (isOnShow ? model.allFiles.watch() : undefined), [isOnShow, model]);
  const openFirst = ({ key }: KeyboardEvent): void => {
    const [first] = model.allFiles.listed();
    if (key === "Escape") focusReview();
    if (key !== "Enter" || first === undefined) return;
    model.open(first);
    focusReview();
  };

  const field = (
    <SearchField
      className={styles.filter}
      data-filter
      placeholder="Filter files"
      value={filter}
      onChange={(text) => model.allFiles.setFilter(text)}
      onKeyDown={openFirst}
    />
  );

  return (
    <ListPane top={<div className={styles.top}>{field}</div>}>
      {error ? (
        <ErrorNotice error={error} onRetry={() => void model.allFiles.load()} />
      ) : !rows ? (
        <Loading label="Listing files" />
      ) : rows.length === 0 ? (
        <p className={styles.none}>{filter ? "No file matches that." : "This folder is empty."}</p>
      ) : (
        <VirtualList tab="files" label="All files" rows={rows} keyOf={({ path }) => path} follows={[selected]}>
          {(row) => <Entry row={row} flat={filter.trim() !== ""} selected={row.path === selected} />}
        </VirtualList>
      )}
    </ListPane>
  );
}

function Entry({ row, flat, selected }: { row: TreeRow; flat: boolean; selected: boolean }): ReactElement {
  const { model } = useSessionReview();
  const { path, depth, open, unprotected } = row;
  const kind = useReview(({ byPath }) => byPath.get(path)?.kind);
  const Icon = open === null ? File : open ? ChevronDown : ChevronRight;
  return (
    <div
      role="treeitem"
      aria-selected={selected}
      aria-expanded={open ?? undefined}
      aria-level={depth + 1}
      className={styles.row}
      style={{ paddingLeft: 10 + 14 * Math.min(depth, 12) }}
      onClick={() => (open === null ? model.open(path) : model.allFiles.toggle(row))}
    >
      <button className={styles.entry} tabIndex={open === null ? -1 : 0}>
        <Icon size={14} />
        {flat ? <PathLabel path={path} /> : <span className={styles.base}>{showPath(baseName(path))}</span>}
      </button>
      {unprotected !== null && <Pill title={unprotected}>Not protected</Pill>}
      {kind && <KindLetter kind={kind} />}
    </div>
  );
}
