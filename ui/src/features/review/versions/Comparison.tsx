import { ClockFading, Equal, FileMinus, FileQuestion, FileText } from "lucide-react";
import { useMemo, useState, type ReactElement } from "react";
import { useEngineQuery } from "../../../data";
import type { FileDiff, OsText } from "../../../host";
import { EmptyState, EncodingMenu, ErrorState, Loading, Notice } from "../../../shared";
import type { Span } from "../../../shared/wordMarks";
import { SUBJECT_ICONS } from "../diff/ChangeCard";
import { describeSide } from "../diff/describe";
import { DiffView } from "../diff/DiffView";
import { PreparedDiff } from "../diff/PreparedDiff";
import { diffRows, textRows } from "../diff/rows";
import { newScrollAnchor } from "../diff/useScrollAnchor";
import { isKnown, type VersionEntry } from "./entries";
import styles from "./Versions.module.css";

export const VIEWS = [
  { value: "unified", label: "Unified" },
  { value: "split", label: "Split" },
  { value: "text", label: "File" },
] as const;
export type View = (typeof VIEWS)[number]["value"];

const CONTEXT_LINES = 3;

interface Props {
  path: OsText;
  /** Without one, `newer` is shown whole. */
  older: VersionEntry | undefined;
  newer: VersionEntry;
  view: View;
}

export function Comparison({ path, older, newer, view }: Props): ReactElement {
  const [encoding, setEncoding] = useState<string>();
  const wanted = { path, old: older?.content ?? null, new: newer.content, encoding: encoding ?? null };
  const query = useEngineQuery("compare_versions", wanted, { keepPrevious: true });
  const { value: diff, error, isFetching, refresh } = query;
  // The last diff stays on show until the next has come, in the style that it had.
  const next = { whole: !older, key: `${older?.number} ${newer.number} ${encoding}` };
  const [{ whole, key }, setShown] = useState(next);
  if (!isFetching && key !== next.key) setShown(next);

  if (!isKnown(newer)) return <NotKept entry={newer} />;
  if (newer.deleted && !older?.content) return <EmptyState icon={FileMinus} title="The file did not exist" />;
  if (older?.content === newer.content) {
    return (
      <EmptyState icon={Equal} title="No difference">
        Versions {older.number} and {newer.number} hold the same bytes.
      </EmptyState>
    );
  }
  if (error) return <ErrorState error={error} title="This version cannot be shown" onRetry={refresh} />;
  if (!diff) return <Loading label="Reading the version" />;

  const menu = <EncodingMenu encoding={encoding} onChange={setEncoding} />;
  const style = whole ? "text" : view;
  return (
    <div className={styles.comparison} aria-busy={isFetching}>
      {diff.problems.length > 0 ? (
        <Notice tone="warning" actions={menu}>
          {diff.problems.join(" ")}
        </Notice>
      ) : (
        encoding && <Notice actions={menu}>{`Read as ${encoding}. The file’s bytes stay as they are.`}</Notice>
      )}
      <Lines key={`${key} ${style}`} diff={diff} view={style} />
    </div>
  );
}

function NotKept({ entry: { note } }: { entry: VersionEntry }): ReactElement {
  return note === "Expired" ? (
    <EmptyState icon={ClockFading} title="This version has expired">
      Its bytes are no longer stored, so it cannot be restored. Storage says how long history is kept.
    </EmptyState>
  ) : (
    <EmptyState icon={FileQuestion} title="This version cannot be shown or saved">
      {note}.
    </EmptyState>
  );
}

function Lines({ diff, view }: { diff: FileDiff; view: View }): ReactElement {
  const prepared = PreparedDiff.of(diff);
  const [place] = useState(newScrollAnchor);
  const [unfolded, setUnfolded] = useState<Span[]>([]);
  const rows = useMemo(() => {
    if (view === "text") return textRows(diff, prepared.sides);
    // There is nothing to decide here, so the lines stand under no change.
    return diffRows(diff, prepared.sides, { split: view === "split", context: CONTEXT_LINES, unfolded })
      .filter(({ type }) => type !== "card")
      .map((row) => ({ ...row, stop: null }));
  }, [diff, prepared, view, unfolded]);

  if (rows.length === 0) return <NoLines prepared={prepared} whole={view === "text"} />;
  return (
    <DiffView
      label={view === "text" ? "Whole file" : "Differences"}
      prepared={prepared}
      rows={rows}
      lineStyle={view}
      place={place}
      current={null}
      reveal={0}
      onSeen={() => {}}
      onPoint={() => {}}
      onUnfold={(span) => setUnfolded([...unfolded, span])}
    />
  );
}

function NoLines({ prepared: { diff, sides }, whole }: { prepared: PreparedDiff; whole: boolean }): ReactElement {
  const [before, after] = [describeSide(diff.old, sides.old.length), describeSide(diff.new, sides.new.length)];
  const sizes = whole ? after : `${before} → ${after}`;
  const kind = (["binary", "large"] as const).find((type) => diff.old.type === type || diff.new.type === type);
  if (!kind) {
    return (
      <EmptyState icon={FileText} title={whole ? "Empty file" : "No lines differ"}>
        {!whole && sizes}
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={SUBJECT_ICONS[kind]} title={kind === "binary" ? "Binary file" : "Too large to show"}>
      {sizes}. Save a version to open it in another program.
    </EmptyState>
  );
}
