import { belongsToSession } from "../../../data";
import type { FileDiff, HunkId } from "../../../host";
import { hasHunk, plainPlan, planOf, type Plan, type Stop } from "../diff/plan";
import { PreparedDiff } from "../diff/PreparedDiff";
import { ignoreWhitespace } from "../diff/spacing";
import { isLinesView, viewsOf } from "../file/views";
import type { Cursor } from "./order";
import type { OpenFile, ReviewState } from "./state";

export interface FilePlan extends Plan {
  /** The changes of white space alone, while those are left out. */
  hidden?: ReadonlySet<HunkId>;
}

type Settings = Pick<ReviewState, "views" | "ignoreSpacing">;

const plans = new WeakMap<FileDiff, { inputs: unknown[]; plan: FilePlan }>();

/** How a file's changes are read in the view that it has. It keeps its identity. */
export function planFor(file: OpenFile | null | undefined, { views, ignoreSpacing }: Settings): FilePlan | undefined {
  if (!file?.diff) return undefined;
  const { diff, marks } = file;
  const asLines = isLinesView(viewsOf(diff, views, file).current);
  const inputs = asLines ? [marks, ignoreSpacing] : [];
  const known = plans.get(diff);
  if (known?.inputs.length === inputs.length && inputs.every((input, at) => input === known.inputs[at])) {
    return known.plan;
  }
  const unspaced = asLines && ignoreSpacing ? ignoreWhitespace(diff, PreparedDiff.of(diff).sides) : undefined;
  const plan = asLines ? { ...planOf(unspaced?.diff ?? diff, marks), hidden: unspaced?.hidden } : plainPlan(diff);
  plans.set(diff, { inputs, plan });
  return plan;
}

const currents = new WeakMap<Cursor, { plan: Plan; stop: Stop | undefined }>();

/** What A and R would decide. */
export function currentStop(state: Settings & Pick<ReviewState, "file" | "cursor">): Stop | undefined {
  const { file, cursor } = state;
  const plan = planFor(file, state);
  if (!plan || !file || !cursor) return undefined;
  const known = currents.get(cursor);
  if (known?.plan === plan) return known.stop;
  const stop = stopAt(plan, file, cursor);
  currents.set(cursor, { plan, stop });
  return stop;
}

function stopAt({ stops, hidden }: FilePlan, { diff, fromEnd }: OpenFile, { hunk, stop }: Cursor): Stop | undefined {
  const named = stops.find(({ key }) => key === stop);
  if (named || hunk === null) return named;
  if (hidden?.has(hunk)) {
    const later = new Set(diff?.hunks.slice(diff.hunks.findIndex(({ id }) => id === hunk)));
    return stops.find((each) => isWalked(each) && each.hunks.some((it) => later.has(it))) ?? stops.findLast(isWalked);
  }
  const its = stops.filter((each) => hasHunk(each, hunk));
  return (fromEnd ? its.findLast(isWalked) : its.find(isWalked)) ?? its[0];
}

/** Whether J and K come to it. */
export function isWalked(stop: Stop): boolean {
  return !stop.isPassed && isDecidable(stop);
}

export function isDecidable({ hunks }: Stop): boolean {
  return hunks.some(({ ownership }) => ownership !== "other");
}

export function cursorOn(path: string, { key, hunks }: Stop): Cursor {
  return { path, hunk: hunks[0]?.id ?? null, stop: key };
}

/** The session's next stop from where one that has been decided stood. */
export function successorOf({ parts: [first] }: Stop, stops: Stop[]): Stop | undefined {
  const from = first?.new_index ?? 0;
  return stops.find(
    (stop) =>
      isWalked(stop) &&
      stop.hunks.every(belongsToSession) &&
      stop.parts.some(({ new_index, new_lines }) => new_index + Math.max(1, new_lines) > from),
  );
}
