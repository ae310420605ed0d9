import { ChevronDown, ChevronUp } from "lucide-react";
import { useContext, useMemo, useState, type ReactElement } from "react";
import type { Area, ComparedPage } from "../../host";
import { count, IconButton, Loading, Notice } from "../../shared";
import { showText } from "../../shared/text";
import { useChangeNavigator, type ViewProps } from "../format";
import { Compared } from "../image/ImageChanges";
import { FromEndContext } from "../parts/changeNavigation";
import parts from "../parts/parts.module.css";
import { OnlyUnshown, Remarks } from "../parts/Unshown";
import { useComparison } from "../parts/useComparison";
import styles from "./Pdf.module.css";
import { placed, usePage } from "./usePage";

const ALL = { first: null, count: 0, unchanged: false };
const DRAWN_WIDTH = 1200;

export function PdfChanges(view: ViewProps): ReactElement {
  const comparison = useComparison(view, ALL);
  const changes = comparison.shown?.changes;
  return (
    <div className={parts.frame} data-compare="pdf">
      {changes?.kind !== "pdf" ? (
        <Loading label="Comparing pages" />
      ) : changes.pages.length > 0 ? (
        <Pages pages={changes.pages} view={view} />
      ) : (
        <OnlyUnshown title="The pages read and look the same" versions={view.versions} />
      )}
      <div className={parts.notices}>
        <Remarks {...comparison} versions={view.versions} />
      </div>
    </div>
  );
}

function Pages({ pages, view }: { pages: ComparedPage[]; view: ViewProps }): ReactElement | null {
  const [chosen, choose] = useState(useContext(FromEndContext) ? Infinity : 0);
  const at = Math.min(chosen, pages.length - 1);
  const page = pages[at];
  const step = (by: 1 | -1): boolean => {
    if (pages[at + by]) choose(at + by);
    return pages[at + by] !== undefined;
  };
  const { session, path } = view.versions;
  const quote = page?.edits.map((edit) => edit.new || edit.old).join(" … ") ?? "";
  const anchor = { session, path, line: null, lines: 0, place: `page ${page?.new ?? page?.old}`, quote };
  useChangeNavigator({ step, decide: () => {}, anchor: () => anchor });
  if (!page) return null;
  return (
    <>
      <div className={parts.toolbar}>
        <span role="status">{`${at + 1} of ${count(pages.length, "changed page")}`}</span>
        <IconButton icon={ChevronUp} label="Previous change" keys="K" disabled={at === 0} onClick={() => step(-1)} />
        <IconButton icon={ChevronDown} label="Next change" keys="J" disabled={!pages[at + 1]} onClick={() => step(1)} />
        {describe(page)}
      </div>
      {page.edits.length > 0 && (
        <ul key={at} tabIndex={0} aria-label="Changed words" className={styles.edits}>
          {page.edits.map(({ before, old, new: now, after }, index) => (
            <li key={index}>
              {showText(before)} {old && <del>{showText(old)}</del>} {now && <ins>{showText(now)}</ins>}{" "}
              {showText(after)}
            </li>
          ))}
        </ul>
      )}
      <Pictures page={page} view={view} />
    </>
  );
}

function describe({ old, new: now, edits }: ComparedPage): string {
  if (old === null) return `Page ${now} was added.`;
  if (now === null) return `Page ${old} was removed.`;
  const name = old === now ? `Page ${now}` : `Page ${now}, which was page ${old}`;
  return edits.length > 0 ? name : `${name}: the words are the same, but it looks different.`;
}

function Pictures({ page, view: { versions, revision } }: { page: ComparedPage; view: ViewProps }): ReactElement {
  const width = DRAWN_WIDTH / devicePixelRatio;
  const old = usePage({ versions, revision, age: "old" }, page.old ?? 1, width);
  const now = usePage({ versions, revision, age: "new" }, page.new ?? 1, width);
  const [was, is] = [page.old === null ? undefined : old, page.new === null ? undefined : now];
  const marks = useMemo(() => [marksOn(page.removed, "removed"), marksOn(page.added, "added")], [page]);
  const why = was?.why ?? is?.why;
  if (why) return <Notice tone="warning">{why}</Notice>;
  if ([was, is].some((side) => side && !side.page)) return <Loading label="Drawing the page" />;
  return <Compared old={was?.page?.image} now={is?.page?.image} marks={marks} />;
}

function marksOn(areas: Area[], kind: string): ReactElement[] {
  return areas.map((area, index) => <i key={index} className={styles.mark} data-kind={kind} style={placed(area)} />);
}
