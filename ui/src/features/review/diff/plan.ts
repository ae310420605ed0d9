import type { Block, EditInMove, FileDiff, Group, Hunk, HunkId, Place, PlacePair } from "../../../host";
import type { FileOverview } from "../state/overview";
import type { Sides } from "./lines";
import type { Run } from "./spacing";

/** What the overview says of some changed lines. */
export type Label =
  | { type: "fold"; group: Group; pair: PlacePair }
  /** Lines that were edited as they moved: where they are now, or where they were. */
  | { type: "edit" | "origin"; edit: EditInMove };

/** A block, or as much of one as the overview says one thing about. */
export type Part = Run & { label?: Label; stop: Stop };

/** What the keys come to, and what one key decides. */
export interface Stop {
  key: string;
  /** Whole changes, the lines that are left to read in one, or a label's. */
  type: "changes" | "lines" | Label["type"];
  hunks: Hunk[];
  parts: Part[];
  label?: Label;
  /** The one place of a repeated replacement that shows. */
  isExample?: boolean;
  /** J and K pass over it, since an earlier stop decides it too. */
  isPassed?: boolean;
}

/** A diff as it is read. Every changed line is in one part, and every part in one stop. */
export interface Plan {
  parts: Part[];
  stops: Stop[];
}

/** Changes with no more unchanged lines than this between them read as one, */
const NEAR_LINES = 2;
/** for as long as they fit on any screen together. */
const JOINED_ROWS = 20;

/** Each change is a stop of its own. */
export function plainPlan(diff: FileDiff): Plan {
  return planOf(diff, undefined, false);
}

/** `marks` must have been computed from this diff. */
export function planOf(diff: FileDiff, marks: FileOverview | undefined, joins = true): Plan {
  const hunks = new Map(diff.hunks.map((hunk) => [hunk.id, hunk]));
  const labels = marks && labelsOf(marks);
  const pieces = diff.blocks.flatMap((block) => (labels ? split(block, labels) : [block as Piece]));
  const labelled = new Set(pieces.flatMap(({ hunk, label }) => (label ? [hunk] : [])));
  const withLines = new Set(diff.blocks.map(({ hunk }) => hunk));
  const stops = diff.hunks.flatMap((hunk): Stop[] =>
    withLines.has(hunk.id) ? [] : [{ key: hunk.id, type: "changes", hunks: [hunk], parts: [] }],
  );

  /** The folds that a further place can join, since nothing to read has come between. */
  const gathering = new Map<unknown, Stop>();
  const met = new Set<Group>();
  let last: Stop | undefined;
  const stopFor = (piece: Piece): Stop => {
    const { label } = piece;
    const whole = piece.whole ?? piece;
    const key = `${piece.hunk}:${piece.old_index - whole.old_index}:${piece.new_index - whole.new_index}`;
    const begin = (stop: Omit<Stop, "hunks" | "parts">): Stop => {
      stops.push({ ...stop, hunks: [], parts: [] });
      return stops.at(-1) as Stop;
    };
    if (label?.type === "fold") {
      const { group, pair } = label;
      const isExample = group.kind === "repeated" && pair === group.pairs[0];
      const like = isExample ? pair : group.kind === "moved" ? pair[piece.new_lines > 0 ? "new" : "old"] : group;
      const isPassed = met.has(group) && !isExample;
      const stop =
        gathering.get(like) ?? begin({ key: `${group.id} ${key}`, type: "fold", label, isExample, isPassed });
      if (isExample || group.kind === "moved") gathering.clear();
      gathering.set(like, stop);
      met.add(group);
      return stop;
    }
    gathering.clear();
    if (label && last?.label === label) return last;
    if (label) {
      // It is read where it is now, unless nothing is there.
      const isPassed = label.type === "origin" && label.edit.new.lines > 0;
      return begin({ key: `${label.edit.id} ${key}`, type: label.type, label, isPassed });
    }
    const before = last?.parts.at(-1);
    if (labelled.has(piece.hunk)) {
      return last?.type === "lines" && before?.hunk === piece.hunk ? last : begin({ key, type: "lines" });
    }
    if (last?.type === "changes" && before?.hunk === piece.hunk) return last;
    if (last?.type === "changes" && joins && isNeighbour(last, piece, hunks.get(piece.hunk))) {
      last.key += `+${piece.hunk}`;
      return last;
    }
    return begin({ key: piece.hunk, type: "changes" });
  };

  const parts = pieces.map((piece): Part => {
    const stop = (last = stopFor(piece));
    const [part, hunk] = [{ ...piece, stop }, hunks.get(piece.hunk)];
    if (hunk && stop.hunks.at(-1) !== hunk) stop.hunks.push(hunk);
    stop.parts.push(part);
    return part;
  });
  return { parts, stops };
}

/** Whether the stop's lines are behind a row that opens. */
export function isFolded({ type, isPassed }: Stop): boolean {
  return type === "fold" || (type === "origin" && isPassed === true);
}

export function holds(block: Block, side: keyof Sides, index: number): boolean {
  return index >= block[`${side}_index`] && index < block[`${side}_index`] + block[`${side}_lines`];
}

export function hasHunk({ hunks }: Stop, id: HunkId | null): boolean {
  return hunks.some((hunk) => hunk.id === id);
}

/** Only the session's own work is joined, so that no key takes anybody else's along. */
function isNeighbour({ hunks, parts }: Stop, next: Block, hunk: Hunk | undefined): boolean {
  const [first, last] = [parts[0], parts.at(-1)];
  if (!first || !last || ![hunks[0], hunk].every((each) => each?.kind === "lines" && each.ownership === "own")) {
    return false;
  }
  const added = [...parts, next].reduce((sum, { new_lines }) => sum + new_lines, 0);
  const rows = next.old_index + next.old_lines - first.old_index + added;
  return next.old_index - last.old_index - last.old_lines <= NEAR_LINES && rows <= JOINED_ROWS;
}

type Piece = Omit<Part, "stop">;

/** Lines of one side, counted from 0. */
interface Stretch {
  start: number;
  end: number;
  label?: Label;
}

function labelsOf({ file, folds, editsInMoves }: FileOverview): Record<keyof Sides, Stretch[]> {
  const names = { old: file.old_path ?? file.path, new: file.path };
  const labels: Record<keyof Sides, Stretch[]> = { old: [], new: [] };
  const add = ({ path, side, start, lines }: Place, label: Label): void => {
    if (path === names[side] && lines > 0) labels[side].push({ start: start - 1, end: start - 1 + lines, label });
  };
  for (const { group, pair } of folds) {
    const label: Label = { type: "fold", group, pair };
    add(pair.old, label);
    add(pair.new, label);
  }
  for (const edit of editsInMoves) {
    add(edit.old, { type: "origin", edit });
    add(edit.new, { type: "edit", edit });
  }
  for (const side of [labels.old, labels.new]) side.sort((a, b) => a.start - b.start);
  return labels;
}

/** Cuts one side of a block where its labels change. */
function stretchesOf(start: number, end: number, labels: Stretch[]): Stretch[] {
  let [low, high] = [0, labels.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((labels[middle]?.end ?? 0) <= start) low = middle + 1;
    else high = middle;
  }
  const stretches: Stretch[] = [];
  for (let at = start; at < end; at = stretches.at(-1)?.end ?? end) {
    while ((labels[low]?.end ?? Infinity) <= at) low++;
    const next = labels[low];
    if (next && next.start <= at) stretches.push({ start: at, end: Math.min(end, next.end), label: next.label });
    else stretches.push({ start: at, end: Math.min(end, next?.start ?? end) });
  }
  return stretches;
}

/** Both sides stay in order. The two ends of a pair make one piece, and so do the lines to read between such pairs. */
function split(block: Run, labels: Record<keyof Sides, Stretch[]>): Piece[] {
  const old = stretchesOf(block.old_index, block.old_index + block.old_lines, labels.old).reverse();
  const now = stretchesOf(block.new_index, block.new_index + block.new_lines, labels.new).reverse();
  if ([...old, ...now].every(({ label }) => !label)) return [block];

  const [inOld, inNew] = [new Set(old.map(({ label }) => label)), new Set(now.map(({ label }) => label))];
  const pieces: Piece[] = [];
  let { old_index, new_index } = block;
  const take = (a: Stretch | undefined, b: Stretch | undefined): void => {
    const [old_lines, new_lines] = [a ? a.end - a.start : 0, b ? b.end - b.start : 0];
    const { hunk, whole = block } = block;
    pieces.push({ hunk, whole, old_index, old_lines, new_index, new_lines, label: (a ?? b)?.label });
    old_index += old_lines;
    new_index += new_lines;
    inOld.delete(a?.label);
    inNew.delete(b?.label);
  };
  while (old.length + now.length > 0) {
    const [a, b] = [old.at(-1), now.at(-1)];
    if (a && b && a.label === b.label) take(old.pop(), now.pop());
    else if (!b || (a?.label && !inNew.has(a.label))) take(old.pop(), undefined);
    else if (!a || !b.label || !inOld.has(b.label)) take(undefined, now.pop());
    else take(old.pop(), undefined);
  }
  return pieces;
}
