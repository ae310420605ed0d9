import type { FileEntry, OsText } from "../../../host";
import { parentOf } from "../../../shared/text";

export interface TreeRow extends FileEntry {
  depth: number;
  /** Null for a file. */
  open: boolean | null;
}

/** What each folder holds, folders first. The workspace itself is "". */
export function buildTree(entries: FileEntry[]): Map<OsText, FileEntry[]> {
  const tree = new Map<OsText, FileEntry[]>();
  const placed = new Set<OsText>([""]);
  const place = (entry: FileEntry): void => {
    if (placed.has(entry.path)) return;
    placed.add(entry.path);
    const parent = parentOf(entry.path);
    const siblings = tree.get(parent);
    if (siblings) siblings.push(entry);
    else tree.set(parent, [entry]);
    place({ path: parent, unprotected: null });
  };
  entries.forEach(place);
  for (const children of tree.values()) children.sort((a, b) => Number(isFolder(b)) - Number(isFolder(a)));
  return tree;
}

export function treeRows(tree: Map<OsText, FileEntry[]>, opened: ReadonlySet<OsText>): TreeRow[] {
  const rows: TreeRow[] = [];
  const visit = (folder: OsText, depth: number): void => {
    for (const entry of tree.get(folder) ?? []) {
      const open = isFolder(entry) ? opened.has(entry.path) : null;
      rows.push({ ...entry, depth, open });
      if (open) visit(entry.path, depth + 1);
    }
  };
  visit("", 0);
  return rows;
}

/** The files whose path holds every word of the filter, in any letter case. */
export function matchingRows(tree: Map<OsText, FileEntry[]>, filter: string): TreeRow[] {
  const words = filter.toLowerCase().split(/\s+/);
  return [...tree.values()]
    .flat()
    .filter((entry) => !isFolder(entry) && words.every((word) => entry.path.toLowerCase().includes(word)))
    .map((entry) => ({ ...entry, depth: 0, open: null }));
}

function isFolder({ path }: FileEntry): boolean {
  return path.endsWith("/");
}
