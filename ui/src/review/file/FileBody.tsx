import { useLayoutEffect, useMemo, useState, type ReactElement } from "react";
import type { FileDiff, HunkId } from "../../engine";

import { EmptyState } from "../../shared";
import { SUBJECT_ICONS } from "../diff/ChangeCard";
import { ChangeHeader } from "../diff/ChangeHeader";
import { describeSide, nounOf } from "../diff/describe";
import { DiffView } from "../diff/DiffView";
import { Drawing } from "../diff/drawing";
import type { Span } from "../diff/marks";
import { diffRows, excerptRows, textRows } from "../diff/rows";
import { newPlace } from "../diff/usePlace";
import { useReview, useSessionReview } from "../state/context";
import { formsOf } from "./forms";
import { FormView } from "./FormView";
import type { View } from "./views";

const CONTEXT_LINES = 3;

/** The open file in its chosen view. Views that do not show changes get the current one above them. */
export function FileBody({ diff, view }: { diff: FileDiff; view: View }): ReactElement {
  const hasCurrent = useReview(({ cursor }) => diff.hunks.some(({ id }) => id === cursor?.hunk));
  const drawing = Drawing.of(diff);
  const [previewed, setPreviewed] = useState(false);
  // The excerpt of an added file leaves its lines to the view below.
  const incomplete = view === "natural" && diff.old.type === "absent" && !previewed;

  if (view === "unified" || view === "split") return <Rows drawing={drawing} part={view} />;
  const form = view === "text" ? undefined : formsOf(diff)[view];
  const formed = form && <FormView path={diff.path} form={form} onShown={() => setPreviewed(true)} />;
  if (formed && view === "structure") return formed;
  const shown = diff.new.type === "absent" ? diff.old : diff.new;
  const noun = drawing.sides.new.length === 0 && shown.type === "text" ? "file" : nounOf(shown);
  return (
    <>
      {hasCurrent && <Rows drawing={drawing} part="excerpt" incomplete={incomplete} />}
      {formed ? (
        formed
      ) : shown.type === "text" && shown.text !== "" ? (
        <Rows drawing={drawing} part="text" />
      ) : shown.type === "absent" ? (
        <EmptyState icon={SUBJECT_ICONS.deleted} title="This file is gone" />
      ) : (
        <EmptyState icon={SUBJECT_ICONS[shown.type]} title={noun.charAt(0).toUpperCase() + noun.slice(1)}>
          {describeSide(shown, 0)}
        </EmptyState>
      )}
    </>
  );
}

const LABELS = { unified: "Changes", split: "Changes", excerpt: "Current change", text: "Whole file" };

interface RowsProps {
  drawing: Drawing;
  part: keyof typeof LABELS;
  /** Something that the reader needs in order to decide is still on its way. */
  incomplete?: boolean;
}

function Rows({ drawing, part, incomplete }: RowsProps): ReactElement {
  const { model } = useSessionReview();
  const current = useReview(({ cursor }) => cursor?.hunk ?? null);
  const reveal = useReview((state) => state.reveal);
  const [place] = useState(() => model.places.get(part) ?? newPlace());
  const [unfolded, setUnfolded] = useState(place.unfolded);
  useLayoutEffect(() => void model.places.set(part, place));
  useLayoutEffect(() => () => void (part !== "text" && (model.onScreen = new Set())), [model, part]);

  const excerpted = part === "excerpt" ? current : null;
  const rows = useMemo(() => {
    const { diff, sides } = drawing;
    if (part === "text") return textRows(diff, sides);
    if (part === "excerpt") return excerptRows(diff, sides, excerpted);
    return diffRows(diff, sides, { split: part === "split", context: CONTEXT_LINES, unfolded });
  }, [drawing, part, excerpted, unfolded]);

  const onSeen = (changes: Set<HunkId>, scrolled: boolean): void => {
    if (part === "text") return;
    model.onScreen = incomplete ? new Set() : changes;
    const [first] = changes;
    if (scrolled && !model.state.chosen && first !== undefined && !(current !== null && changes.has(current)))
      model.point(first);
  };
  const onUnfold = (span: Span): void => setUnfolded((place.unfolded = [...unfolded, span]));

  return (
    <DiffView
      label={LABELS[part]}
      drawing={drawing}
      rows={rows}
      lineStyle={part === "excerpt" ? "unified" : part}
      fitted={part === "excerpt"}
      place={place}
      current={current}
      reveal={reveal}
      header={(row) => <ChangeHeader row={row} drawing={drawing} />}
      onSeen={onSeen}
      onPoint={(hunk) => model.point(hunk)}
      onUnfold={onUnfold}
    />
  );
}
