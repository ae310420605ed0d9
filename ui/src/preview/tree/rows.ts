import { textOf, type JsonNode } from "./nodes";

export interface Row {
  node: JsonNode;
  /** Stays the same when the file changes elsewhere. */
  id: string;
  /** As jq and JavaScript write it. Empty at the root. */
  path: string;
  depth: number;
  parent: Row | undefined;
  open: boolean;
}

export interface Found {
  matches: Set<JsonNode>;
  /** The nodes with a match somewhere inside. */
  holders: Set<JsonNode>;
}

/** A file starts with as many levels open as fit in this many rows. */
const ROWS_AT_FIRST = 150;

export function levelsToOpen(roots: JsonNode[]): number {
  let rows = roots.length;
  for (let level = roots, depth = 0; level.length > 0; depth++) {
    level = level.flatMap((node) => node.children);
    rows += level.length;
    if (rows > ROWS_AT_FIRST) return Math.max(depth, roots.length === 1 ? 1 : 0);
  }
  return Infinity;
}

export function find(roots: JsonNode[], pattern: RegExp): Found {
  const found: Found = { matches: new Set(), holders: new Set() };
  const visit = (node: JsonNode): boolean => {
    const inKey = typeof node.key === "string" && pattern.test(node.key);
    const matches = inKey || (node.children.length === 0 && pattern.test(textOf(node)));
    const holds = node.children.length > 0 && node.children.filter(visit).length > 0;
    if (matches) found.matches.add(node);
    if (holds) found.holders.add(node);
    return matches || holds;
  };
  roots.forEach(visit);
  return found;
}

/** The rows in sight. A search leaves the matches, all that is in them, and the way to them, which it opens. */
export function flatten(roots: JsonNode[], levels: number, toggled: Map<string, boolean>, found: Found | null): Row[] {
  const rows: Row[] = [];
  const visit = (nodes: JsonNode[], parent: Row | undefined, filter: Found | null): void => {
    const depth = parent ? parent.depth + 1 : 0;
    const repeats = new Map<string, number>();
    for (const node of nodes) {
      if (filter && !filter.matches.has(node) && !filter.holders.has(node)) continue;
      const step = stepTo(node.key);
      const repeat = repeats.get(step) ?? 0;
      if (typeof node.key === "string") repeats.set(step, repeat + 1);
      const id = `${parent?.id ?? ""}${step}#${repeat}`;
      const open = node.children.length > 0 && (toggled.get(id) ?? (found ? found.holders.has(node) : depth < levels));
      const row = { node, id, path: (parent?.path ?? "") + step, depth, parent, open };
      rows.push(row);
      if (open) visit(node.children, row, filter?.matches.has(node) ? null : filter);
    }
  };
  visit(roots, undefined, found);
  return rows;
}

export function showPathOf({ path }: Row): string {
  return path.startsWith(".") ? path : `.${path}`;
}

function stepTo(key: JsonNode["key"]): string {
  if (key === null) return "";
  return typeof key === "string" && /^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}
