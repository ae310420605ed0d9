import { isEdit } from "../../../data";
import { firstPageOf, previewLabel, viewOptionsOf } from "../../../formats";
import type { FileDiff, OsText, PageRequest } from "../../../host";
import type { OpenFile } from "../state/state";

export type View = "structure" | "natural" | "unified" | "split" | "text";

export interface Views {
  /** Files of one kind open in the view that was last chosen for one of them. */
  kind: string;
  options: { value: View; label: string }[];
  current: View;
}

export function viewsOf(
  diff: FileDiff,
  chosen: Record<string, View>,
  { ownView, targetLine, sought }: Pick<OpenFile, "ownView" | "targetLine" | "sought">,
): Views {
  const shown = diff.new.type === "absent" ? diff.old : diff.new;
  const { natural: offered, structure } = viewOptionsOf(diff);
  const natural = offered?.isGuess ? undefined : offered;
  const changed = diff.hunks.length > 0;
  const options: Views["options"] = [];
  if (structure) options.push({ value: "structure", label: structure.label });
  if (natural) options.push({ value: "natural", label: natural.label });
  if (changed) options.push({ value: "unified", label: "Unified" });
  if (diff.blocks.length > 0 && diff.old.type === "text" && diff.new.type === "text") {
    options.push({ value: "split", label: "Split" });
  }
  if (shown.type === "text" || options.length === 0) options.push({ value: "text", label: changed ? "File" : "Text" });
  if (offered?.isGuess) options.push({ value: "natural", label: offered.label });

  // A deleted file in its natural form would look as if it were still there.
  const deleted = changed && diff.new.type === "absent";
  // With only a new name or mode, there is nothing in it to read.
  const isIntact = changed && !diff.hunks.some(isEdit);
  const kind = deleted
    ? "deleted"
    : isIntact
      ? "intact"
      : `${natural?.label ?? "code"}${structure ? " compared" : changed ? "" : " unchanged"}`;
  const fallback = changed ? "unified" : "text";
  const usual = deleted || isIntact ? "unified" : structure ? "structure" : natural ? "natural" : fallback;
  const own = ownView ?? chosen[kind] ?? usual;
  const wanted = targetLine && shown.type === "text" ? "text" : sought && !isLinesView(own) ? "unified" : own;
  return { kind, options, current: options.some(({ value }) => value === wanted) ? wanted : fallback };
}

export function isLinesView(view: View | undefined): view is "unified" | "split" {
  return view === "unified" || view === "split";
}

/** What the view of an edited file will ask for first, as far as its name tells. */
export function likelyPage(path: OsText, chosen: Record<string, View>): PageRequest | undefined {
  const label = previewLabel(path) ?? "";
  return (chosen[`${label} compared`] ?? "structure") === "structure" ? firstPageOf(path) : undefined;
}

/** A file that changes while it is being read in its natural form stays in that, unless it has gone. */
export function ownViewAfter(file: OpenFile, now: FileDiff, chosen: Record<string, View>): View | undefined {
  const before = file.diff?.hunks.length === 0 ? viewsOf(file.diff, chosen, file).current : file.ownView;
  if (before !== "natural") return file.ownView;
  return now.hunks.length > 0 && now.new.type !== "absent" ? before : undefined;
}

export function stepView({ options, current }: Views, step: 1 | -1): View {
  const at = options.findIndex(({ value }) => value === current);
  return options.at((at + step) % options.length)?.value ?? current;
}
