import { useEffect, useState } from "react";
import type { FileDiff, OsText } from "../../../host";
import { PreparedDiff } from "../diff/PreparedDiff";
import { useSessionReview } from "../state/context";
import { marksFor } from "../state/diffs";
import { overviewOf, type FileOverview } from "../state/overview";

type Sources = ReadonlyMap<string, PreparedDiff>;

const NONE: Sources = new Map();

/** For each edit in a move, by its id, the file that its lines came from, once that has been read. */
export function useSources(path: OsText, marks: FileOverview | undefined): Sources {
  const { model } = useSessionReview();
  const [loaded, setLoaded] = useState<ReadonlyMap<string, { start: number; source: PreparedDiff }>>(new Map());
  const edits = marks?.editsInMoves.filter(
    (edit) => edit.new.path === path && edit.new.lines > 0 && edit.old.lines > 0,
  );

  useEffect(() => {
    const { view } = overviewOf(model).store.getState();
    if (!edits?.length || !view) return;
    let isWanted = true;
    const diffs = new Map<OsText, Promise<FileDiff | null>>();
    const read = async (oldName: OsText): Promise<FileDiff | null> => {
      const name = view.overview.files.find((file) => (file.old_path ?? file.path) === oldName)?.path ?? oldName;
      const diff =
        model.diffs.cached(name, model.state.byPath.get(name)) ?? (await model.diffs.fetch(name).catch(() => null));
      // The places are lines of the text that the overview saw.
      return diff && marksFor(diff, view) ? diff : null;
    };
    const reading = edits.map(async ({ id, old }) => {
      if (!diffs.has(old.path)) diffs.set(old.path, read(old.path));
      const diff = await diffs.get(old.path);
      return diff ? [[id, { start: old.start, source: PreparedDiff.of(diff) }] as const] : [];
    });
    void Promise.all(reading).then((entries) => isWanted && setLoaded(new Map(entries.flat())));
    return () => void (isWanted = false);
    // eslint-disable-next-line react-hooks/exhaustive-deps
  }, [model, path, marks]);

  if (!edits?.length) return NONE;
  return new Map(
    edits.flatMap(({ id, old }) => {
      const known = loaded.get(id);
      return known?.start === old.start ? [[id, known.source]] : [];
    }),
  );
}
