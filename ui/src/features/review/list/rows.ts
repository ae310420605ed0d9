// The sidebar as rows of one height.

import type { Groups } from "../../../data";
import type { Change, CodeMatch, Flag, Group, OsText, SymbolChange } from "../../../host";
import { count } from "../../../shared";
import { parentOf } from "../../../shared/text";
import { foldOf, listRows, type Fold } from "../state/order";
import type { OverviewView } from "../state/overview";

export type Row = { key: string } & (
  | { type: "heading" | "note"; text: string }
  /** `alike` counts it and those that it stands for. */
  | { type: "flag"; flag: Flag; alike: number }
  | { type: "folder"; folder: OsText; files: Change[]; isOpen: boolean }
  | { type: "file"; change: Change; parent: "folder" | "fold" | null }
  | { type: "symbol"; symbol: SymbolChange; level: number }
  | { type: "more"; text: string; level: number }
  | { type: "fold"; fold: Fold; files: Change[]; isOpen: boolean }
  | { type: "group"; group: Group }
  | { type: "match"; match: CodeMatch }
  | { type: "within" | "since"; text: string }
);

export type RowOf<Type> = Extract<Row, { type: Type }>;

export interface Inputs {
  groups: Groups;
  unfolded: Partial<Record<Fold, boolean>>;
  view: OverviewView | undefined;
  flags: Flag[];
  /** How many files have changed since they were marked as seen. */
  revisited: number;
  toggled: ReadonlySet<string>;
  /** With room to spare, files stand under their folders and above their symbols. */
  isTree: boolean;
}

const SHOWN_FLAGS = 6;
const SHOWN_SYMBOLS = 3;

/** A file's key is its path, which never starts with a slash. */
export const flagKey = (index: number): string => `/flag/${index}`;
export const groupKey = (index: number): string => `/group/${index}`;
export const MORE_FLAGS = "/flags";

export function heading(text: string): Row {
  return { type: "heading", key: `/heading/${text}`, text };
}

/** Losses come before all else. */
export function mainRows(inputs: Inputs): Row[] {
  const { groups, unfolded, flags, revisited, toggled, view } = inputs;
  const hasSections = flags.length > 0 || (inputs.isTree && groups.lost.length === 0);
  const since: Row = { type: "since", key: "/since", text: `Since I last looked: ${count(revisited, "file")}` };
  const problem = view?.overview.problem;
  return [
    ...groups.lost.map((change) => fileRow(change, null)),
    ...(revisited > 0 ? [since] : []),
    ...(problem ? [{ type: "note", key: "/problem", text: problem } as const] : []),
    ...(flags.length > 0 ? [heading("Look here first"), ...flagRows(flags, toggled.has(MORE_FLAGS))] : []),
    ...(hasSections && groups.own.length > 0 ? [heading("To read")] : []),
    ...(inputs.isTree ? treeRows(inputs) : groups.own.map((change) => fileRow(change, null))),
    ...listRows({ ...groups, lost: [], own: [] }, unfolded).map((row): Row =>
      typeof row === "string"
        ? { type: "fold", key: `/${row}`, fold: row, files: groups[row], isOpen: unfolded[row] ?? false }
        : fileRow(row, foldOf(row) ? "fold" : null),
    ),
  ];
}

/** Of many, those of one code in one file share a row, so that they do not bury the others. */
function flagRows(flags: Flag[], showsAll: boolean): Row[] {
  const all = flags.map((flag, index): RowOf<"flag"> => ({ type: "flag", key: flagKey(index), flag, alike: 1 }));
  if (showsAll || all.length <= SHOWN_FLAGS + 1) return all;
  const firsts: RowOf<"flag">[] = [];
  for (const row of all) {
    const last = firsts.at(-1);
    if (last?.flag.code === row.flag.code && last.flag.path === row.flag.path) last.alike++;
    else firsts.push(row);
  }
  const more: Row = { type: "more", key: MORE_FLAGS, text: `Show all ${count(all.length, "flag")}`, level: 1 };
  return [...firsts.slice(0, SHOWN_FLAGS), more];
}

export function groupRows(groups: Group[]): Row[] {
  const rows = groups.map((group, index): Row => ({ type: "group", key: groupKey(index), group }));
  return rows.length > 0 ? [heading("Mechanical: decide each at once"), ...rows] : [];
}

/** The files whose path holds every word, in any letter case. Folds hide none of them. */
export function filteredRows(groups: Groups, filter: string): Row[] {
  const words = filter.toLowerCase().split(/\s+/);
  return (Object.values(groups) as Change[][])
    .flat()
    .filter(({ path, old_path }) => words.every((word) => `${path} ${old_path ?? ""}`.toLowerCase().includes(word)))
    .map((change) => fileRow(change, null));
}

function fileRow(change: Change, parent: RowOf<"file">["parent"]): Row {
  return { type: "file", key: change.path, change, parent };
}

function treeRows(inputs: Inputs): Row[] {
  const runs: { folder: OsText; files: Change[] }[] = [];
  for (const change of inputs.groups.own) {
    const [folder, last] = [parentOf(change.path), runs.at(-1)];
    if (last?.folder === folder) last.files.push(change);
    else runs.push({ folder, files: [change] });
  }
  // A folder comes up again for its tests, and for its docs.
  const visits = new Map<OsText, number>();
  return runs.flatMap(({ folder, files }) => {
    const listed = (parent: "folder" | null): Row[] =>
      files.flatMap((change) => [fileRow(change, parent), ...symbolRows(change, parent ? 3 : 2, inputs)]);
    if (folder === "" || files.length === 1) return listed(null);
    visits.set(folder, (visits.get(folder) ?? 0) + 1);
    const key = `/folder/${visits.get(folder)}/${folder}`;
    const isOpen = !inputs.toggled.has(key);
    return [{ type: "folder", key, folder, files, isOpen }, ...(isOpen ? listed("folder") : [])];
  });
}

/** What only moved has no row, since its group tells of it. */
function symbolRows({ path }: Change, level: number, { view, toggled }: Inputs): Row[] {
  const file = view?.of(path);
  if (!file || file.file.lines.to_read === 0) return [];
  const key = `/symbols/${path}`;
  const rows = file.symbols
    .filter(({ change, is_edited }) => change !== "moved" || is_edited)
    .map((symbol, index): Row => ({ type: "symbol", key: `${key}/${index}`, symbol, level }));
  if (toggled.has(key) || rows.length <= SHOWN_SYMBOLS + 1) return rows;
  return [...rows.slice(0, SHOWN_SYMBOLS), { type: "more", key, text: `${rows.length - SHOWN_SYMBOLS} more`, level }];
}
