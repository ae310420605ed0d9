import { useContext, useMemo, type ReactElement } from "react";
import { useStore } from "zustand";
import { sessionFlags, useOpenComments } from "../../../data";
import type { OsText } from "../../../host";
import { ErrorNotice, SearchField } from "../../../shared";
import { SecondOpinionButton } from "../opinion/SecondOpinion";
import { ReadingProgress } from "../ReadingProgress";
import { useReview, useSessionReview } from "../state/context";
import { overviewOf, useOverview } from "../state/overview";
import { useStillPending } from "../timeline/stillPending";
import { FileTree } from "./FileTree";
import styles from "./List.module.css";
import { ListPane } from "./ListPane";
import { onListKey, RowList } from "./RowList";
import { filteredRows, groupRows, mainRows } from "./rows";
import { IsBesideContext, sidebarOf } from "./sidebarState";
import { useSearchRows } from "./useSearchRows";

/** What to look at first, the files, and what is mechanical. */
export function Sidebar(): ReactElement | false {
  const { model } = useSessionReview();
  const tab = useReview((state) => state.tab);
  const isEmpty = useReview(({ byPath }) => byPath.size === 0);
  // A search stays while its matches are visited, in whatever file they are.
  const isSearching = useStore(sidebarOf(model), ({ filter, within }) => filter !== "" || within === "project");
  if (isSearching) return <Changes />;
  return tab === "files" ? <FileTree /> : !isEmpty && <Changes />;
}

const PROMISE = <p className={styles.promise}>Already in your folder. Accept keeps it; Revert takes it back.</p>;

function Changes(): ReactElement {
  const review = useSessionReview();
  const { model } = review;
  const sidebar = sidebarOf(model);
  const { filter, within, toggled } = useStore(sidebar);
  const isBeside = useContext(IsBesideContext);
  const groups = useReview((state) => state.groups);
  const unfolded = useReview((state) => state.unfolded);
  const revisited = useReview(({ review }) => (model.scope ? 0 : (review?.changed_since_seen.length ?? 0)));
  const view = useOverview();
  const error = useStore(overviewOf(model).store, (state) => state.error);
  const text = filter.trim();
  const found = useSearchRows(text, within);

  // Above the code there is room for one list only.
  const [rows, pinned] = useMemo(() => {
    if (text !== "") return [[...(within === "changes" ? filteredRows(groups, text) : []), ...found], []];
    const flags = sessionFlags(view?.overview.flags ?? [], groups);
    const main = mainRows({ groups, unfolded, view, flags, revisited, toggled, isTree: isBeside });
    const mechanical = groupRows(view?.overview.groups ?? []);
    return isBeside ? [main, mechanical] : [[...main, ...mechanical], []];
  }, [text, within, found, groups, unfolded, view, revisited, toggled, isBeside]);

  const open = useOpenComments(model.session);
  const comments = useMemo(() => {
    const counts = new Map<OsText | null, number>();
    for (const { anchor } of open) counts.set(anchor.path, (counts.get(anchor.path) ?? 0) + 1);
    return counts;
  }, [open]);
  const waiting = useStillPending()?.files;

  const top = (
    <>
      {!isBeside && !model.scope && PROMISE}
      <div className={styles.top}>
        <SearchField
          data-filter
          aria-keyshortcuts="/"
          className={styles.filter}
          placeholder={within === "project" ? "Search the whole project" : "Filter files, or search the changes"}
          value={filter}
          onChange={(filter) => sidebar.setState({ filter, active: null })}
          onKeyDown={(event) => onListKey(event, review, rows)}
          onBlur={() => filter === "" && sidebar.setState({ within: "changes" })}
        />
        {!isBeside && <ReadingProgress />}
        {!isBeside && !model.scope && <SecondOpinionButton isShort />}
      </div>
      {error && <ErrorNotice error={error} onRetry={() => void overviewOf(model).reload()} />}
    </>
  );
  return (
    <ListPane top={top} rows={text === "" ? rows.length : undefined}>
      {rows.length > 0 && <RowList tab="changes" label="Changed files" {...{ rows, view, comments, waiting }} />}
      {pinned.length > 0 && <RowList label="Mechanical groups" rows={pinned} {...{ view, comments }} />}
      {isBeside && !model.scope && PROMISE}
    </ListPane>
  );
}
