import { Space } from "lucide-react";
import { useCallback, useEffect, useLayoutEffect, useMemo, useState, type ReactElement } from "react";
import { VerdictButtons } from "../../../formats";
import type { FileDiff, HunkId } from "../../../host";
import { Button, count, EmptyState, Notice } from "../../../shared";
import { FindBar } from "../../../shared/FindBar";
import type { Span } from "../../../shared/wordMarks";
import { LineComments, useFileComments } from "../comments/LineComments";
import { ChangeHeader } from "../diff/ChangeHeader";
import { DiffView } from "../diff/DiffView";
import type { PreparedDiff } from "../diff/PreparedDiff";
import { diffRows, excerptRows, keyOf, textRows } from "../diff/rows";
import { ignoreWhitespace } from "../diff/spacing";
import { newScrollAnchor } from "../diff/useScrollAnchor";
import { focusReview } from "../focus";
import { useReview, useSessionReview } from "../state/context";
import { commentedSpans, LineAnnotations } from "./LineAnnotations";
import { placeComments } from "./placeComments";
import { useSearchMatches } from "./useSearchMatches";

const CONTEXT_LINES = 3;
const LABELS = { unified: "Changes", split: "Changes", excerpt: "Current change", text: "Whole file" };

interface Props {
  prepared: PreparedDiff;
  part: keyof typeof LABELS;
  /** Something that the reader needs in order to decide is still on its way. */
  incomplete?: boolean;
}

/** Joins the lines of a file to the review. */
export function Rows({ prepared, part, incomplete }: Props): ReactElement {
  const { model } = useSessionReview();
  const { sides } = prepared;
  const current = useReview(({ cursor }) => cursor?.hunk ?? null);
  const reveal = useReview((state) => state.reveal);
  const query = useReview((state) => (part === "excerpt" ? null : state.query));
  const ignores = useReview(({ ignoreSpacing }) => ignoreSpacing && (part === "unified" || part === "split"));
  const [place] = useState(() => model.places.get(part) ?? newScrollAnchor());
  const [unfolded, setUnfolded] = useState(place.unfolded);
  useLayoutEffect(() => void model.places.set(part, place));
  useLayoutEffect(() => () => void (part !== "text" && (model.onScreen = new Set())), [model, part]);

  const unspaced = useMemo(
    () => (ignores ? ignoreWhitespace(prepared.diff, prepared.sides) : null),
    [prepared, ignores],
  );
  const diff = unspaced?.diff ?? prepared.diff;
  const excerpted = part === "excerpt" ? current : null;
  const rowsWith = useCallback(
    (unfolded: Span[] = [[0, Infinity]]) => {
      if (part === "text") return textRows(diff, sides);
      if (part === "excerpt") return excerptRows(diff, sides, excerpted);
      return diffRows(diff, sides, { split: part === "split", context: CONTEXT_LINES, unfolded });
    },
    [diff, sides, part, excerpted],
  );
  const found = useSearchMatches(query ?? "", sides, rowsWith);
  const foundLine = found.row?.block ? null : (found.row?.old ?? null);
  const opened = useMemo(
    (): Span[] =>
      foundLine === null ? unfolded : [...unfolded, [foundLine - CONTEXT_LINES, foundLine + CONTEXT_LINES + 1]],
    [unfolded, foundLine],
  );
  const isPast = model.scope !== undefined;
  const made = useFileComments(model.session, diff.path, isPast);
  const comments = useMemo(
    () => placeComments(made, sides, part === "text" && diff.new.type === "text" ? [] : diff.blocks, isPast),
    [made, sides, part, diff, isPast],
  );
  const rows = useMemo(
    () => rowsWith([...opened, ...commentedSpans(diff, comments)]),
    [rowsWith, opened, diff, comments],
  );
  const foundKey = found.row && keyOf(found.row);
  const index = useMemo(() => (foundKey ? rows.findIndex((row) => keyOf(row) === foundKey) : -1), [rows, foundKey]);

  const line = useReview(({ file }) => (part === "text" ? file?.targetLine : undefined));
  const asked = line && { index: Math.max(0, Math.min(line.line, rows.length) - 1), step: line.step };

  const onSeen = (changes: Set<HunkId>, scrolled: boolean): void => {
    if (part === "text") return;
    model.onScreen = incomplete ? new Set() : changes;
    const [first] = changes;
    if (scrolled && !model.state.chosen && first !== undefined && !(current !== null && changes.has(current)))
      model.point(first);
  };
  const stopFinding = (): void => {
    setUnfolded((place.unfolded = opened));
    model.find(null);
    focusReview();
  };

  return (
    <>
      {unspaced && <Spacing diff={prepared.diff} hidden={unspaced.hidden} />}
      {part !== "excerpt" && <LineComments session={model.session} comments={comments.loose} loose />}
      {query !== null && (
        <FindBar
          label="Find in this file"
          place={found.total > 0 ? `${found.at + 1} of ${count(found.total, "line")}` : null}
          onStep={found.onStep}
          query={query}
          onQuery={(text) => model.find(text)}
          onClose={stopFinding}
        />
      )}
      {unspaced && rows.length === 0 ? (
        <EmptyState icon={Space} title="Only white space changed" />
      ) : (
        <DiffView
          label={LABELS[part]}
          prepared={prepared}
          rows={rows}
          lineStyle={part === "excerpt" ? "unified" : part}
          fitted={part === "excerpt"}
          place={place}
          current={current}
          reveal={reveal}
          query={found.query}
          target={index < 0 ? asked : { index, step: found.step }}
          header={(row) => <ChangeHeader row={row} prepared={prepared} />}
          remarks={(row) => <LineAnnotations diff={prepared.diff} row={row} comments={comments} />}
          onSeen={onSeen}
          onPoint={(hunk) => model.point(hunk)}
          onUnfold={(span) => setUnfolded((place.unfolded = [...unfolded, span]))}
        />
      )}
    </>
  );
}

/** Says what is left out, and keeps the keys away from it. */
function Spacing({ diff, hidden }: { diff: FileDiff; hidden: Set<HunkId> }): ReactElement {
  const { model, decisions } = useSessionReview();
  const current = useReview(({ cursor }) => cursor?.hunk);
  useLayoutEffect(() => {
    model.hidden = hidden;
    return () => void (model.hidden = new Set());
  }, [model, hidden]);
  useEffect(() => {
    if (!current || !hidden.has(current)) return;
    const ids = diff.hunks.filter(({ id, ownership }) => id === current || ownership !== "other").map(({ id }) => id);
    const open = (id: HunkId): boolean => !hidden.has(id) && !model.state.pending.has(id);
    const hunk = ids.slice(ids.indexOf(current)).find(open) ?? ids.findLast(open);
    if (hunk) model.go({ path: diff.path, hunk });
  }, [model, diff, hidden, current]);

  const own = diff.hunks.filter(({ id, ownership }) => hidden.has(id) && ownership === "own").map(({ id }) => id);
  const actions = (
    <>
      {own.length > 0 && !model.scope && (
        <VerdictButtons what="these" onDecide={(verdict) => decisions.onChanges(verdict, diff.path, own)} />
      )}
      <Button keys="I" onClick={() => model.toggleSpacing()}>
        Show
      </Button>
    </>
  );
  return (
    <Notice icon={Space} actions={actions}>
      {hidden.size > 0 ? `${count(hidden.size, "change")} of white space alone hidden.` : "White space is ignored."}
    </Notice>
  );
}
