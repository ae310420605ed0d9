import { useCallback, useLayoutEffect, useMemo, useState, type ReactElement } from "react";
import type { FileDiff } from "../../../host";
import { Slot } from "../comments/Movable";
import { Controls } from "../diff/Controls";
import { DiffView } from "../diff/DiffView";
import { PreparedDiff } from "../diff/PreparedDiff";
import { excerptRows, keyOf, textRows, withEditor } from "../diff/rows";
import { newScrollAnchor, type ScrollAnchor } from "../diff/useScrollAnchor";
import { editorHome, useEditedSpan } from "../edit/drafts";
import { useReview, useSessionReview } from "../state/context";
import type { OpenFile } from "../state/state";
import { currentStop, isDecidable, planFor } from "../state/stops";
import { Finder } from "./Finder";
import { LineAnnotations, LooseComments } from "./LineAnnotations";
import { useAnnotations } from "./useAnnotations";
import { useSearchMatches } from "./useSearchMatches";

interface Props {
  file: OpenFile;
  diff: FileDiff;
  isCurrent: boolean;
}

const NO_BLOCKS: FileDiff["blocks"] = [];

/** Where the reader is in one part of a frame. The current file's is remembered. */
function usePlace(part: string, isCurrent: boolean): ScrollAnchor {
  const { model } = useSessionReview();
  const [place] = useState(() => (isCurrent && model.places.get(part)) || newScrollAnchor());
  useLayoutEffect(() => void (isCurrent && model.places.set(part, place)));
  return place;
}

/** The current change alone or, in another file, the first. `incomplete` while what it refers to is on its way. */
export function Excerpt({ file, diff, isCurrent, incomplete }: Props & { incomplete: boolean }): ReactElement | null {
  const { model } = useSessionReview();
  const prepared = PreparedDiff.of(diff);
  const stop = useReview((state) => (isCurrent ? currentStop(state) : planFor(file, state)?.stops.find(isDecidable)));
  const key = stop?.key ?? null;
  const rows = useMemo(() => excerptRows(diff, prepared.sides, key), [diff, prepared, key]);
  const annotations = useAnnotations(file, prepared, diff.blocks);
  const place = usePlace("excerpt", false);
  useLayoutEffect(() => (isCurrent ? () => void (model.excerpted = new Set()) : undefined), [model, isCurrent]);
  if (!stop) return null;
  return (
    <>
      <Controls file={file} prepared={prepared} stop={stop} form="bar" isCurrent={isCurrent} />
      <DiffView
        key={key}
        label="Current change"
        {...{ prepared, rows, place }}
        lineStyle="unified"
        fitted
        current={null}
        reveal={0}
        remarks={(row) => <LineAnnotations diff={diff} row={row} annotations={annotations} />}
        onSeen={(changes) => isCurrent && (model.excerpted = incomplete ? new Set() : changes)}
        onPoint={() => {}}
        onUnfold={() => {}}
      />
    </>
  );
}

/** The file as it is now, with its new lines marked. */
export function WholeText({ file, diff, isCurrent }: Props): ReactElement {
  const { model } = useSessionReview();
  const prepared = PreparedDiff.of(diff);
  const { sides } = prepared;
  const current = useReview(({ cursor }) => (isCurrent ? (cursor?.hunk ?? null) : null));
  const query = useReview((state) => (isCurrent ? state.query : null));
  const place = usePlace("text", isCurrent);
  const reveal = useReview((state) => (isCurrent ? state.reveal : (place.reveal ?? 0)));
  const edited = useEditedSpan(model, diff);
  const rows = useMemo(
    () => (edited ? withEditor(textRows(diff, sides), edited) : textRows(diff, sides)),
    [diff, sides, edited],
  );
  const found = useSearchMatches(
    query ?? "",
    sides,
    useCallback(() => rows, [rows]),
  );
  const annotations = useAnnotations(file, prepared, diff.new.type === "text" ? NO_BLOCKS : diff.blocks);
  const foundKey = found.row && keyOf(found.row);
  const index = useMemo(() => (foundKey ? rows.findIndex((row) => keyOf(row) === foundKey) : -1), [rows, foundKey]);
  const line = file.targetLine;
  const asked = line && { index: Math.max(0, Math.min(line.line, rows.length) - 1), step: line.step };
  const editor = edited && { index: edited[0], step: `edit ${edited[0]}` };

  return (
    <>
      <LooseComments annotations={annotations} />
      {query !== null && <Finder query={query} found={found} />}
      <DiffView
        label="Whole file"
        {...{ prepared, rows, place, current, reveal }}
        lineStyle="text"
        query={found.query}
        target={index < 0 ? (editor ?? asked) : { index, step: found.step }}
        editor={<Slot home={editorHome(model.session)} />}
        remarks={(row) => <LineAnnotations diff={diff} row={row} annotations={annotations} />}
        onSeen={() => {}}
        onPoint={(hunk) => model.point({ path: diff.path, hunk })}
        onUnfold={() => {}}
      />
    </>
  );
}
