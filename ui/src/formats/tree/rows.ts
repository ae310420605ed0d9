import type { JsonNode } from "./nodes";
import { stepTo } from "./paths";

export interface Row {
  node: JsonNode;
  /** Stays the same when the file changes elsewhere. */
  id: string;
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
export const ROWS_AT_FIRST = 150;
/** The same for "Expand all". */
export const ROWS_AT_MOST = 200_000;
export const MAX_MATCHES = 5_000;

export function levelsToOpen(roots: JsonNode[], maxRows: number): number {
  let rows = roots.length;
  for (let level = roots, depth = 0; level.length > 0; depth++) {
    for (const node of level) {
      rows += node.children.length;
      if (rows > maxRows) return Math.max(depth, roots.length === 1 ? 1 : 0);
    }
    level = level.flatMap((node) => node.children);
  }
  return Infinity;
}

export function find(roots: JsonNode[], pattern: RegExp): Found {
  const found: Found = { matches: new Set(), holders: new Set() };
  // Without escapes, a branch's JSON has the text of everything in it.
  const mayHold = ({ json }: JsonNode): boolean => json.includes("\\") || pattern.test(json);
  const visit = (node: JsonNode): boolean => {
    if (found.matches.size === MAX_MATCHES) return false;
    const matches =
      (typeof node.key === "string" && pattern.test(node.key)) || (!node.isBranch && pattern.test(node.text));
    if (matches) found.matches.add(node);
    const holds = node.isBranch && mayHold(node) && node.children.filter(visit).length > 0;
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
      const repeat = typeof node.key === "string" ? (repeats.get(node.key) ?? 0) : 0;
      if (typeof node.key === "string") repeats.set(node.key, repeat + 1);
      const id = idOf(parent?.id, node, repeat);
      const open = node.isBranch && (toggled.get(id) ?? (found ? found.holders.has(node) : depth < levels));
      const row = { node, id, depth, parent, open };
      rows.push(row);
      if (open) visit(node.children, row, filter?.matches.has(node) ? null : filter);
    }
  };
  visit(roots, undefined, found);
  return rows;
}

/** The ids of the rows of nodes that are each inside the one before, and the last of their key. */
export function idsAlong(nodes: JsonNode[]): string[] {
  const ids: string[] = [];
  for (const [depth, node] of nodes.entries()) {
    const namesakes = nodes[depth - 1]?.children.filter(({ key }) => key === node.key).length ?? 1;
    ids.push(idOf(ids.at(-1), node, namesakes - 1));
  }
  return ids;
}

/** The rows that lead to this one and itself, each with its part of the path. */
export function trailTo(row: Row): { row: Row; step: string }[] {
  const before = row.parent ? trailTo(row.parent) : [];
  const step = stepTo(row.node.key);
  return step === "" ? [] : [...before, { row, step: before.length > 0 || step.startsWith(".") ? step : `.${step}` }];
}

export function showPathOf(row: Row): string {
  return trailTo(row).reduce((path, { step }) => path + step, "") || ".";
}

function idOf(parent: string | undefined, { key }: JsonNode, repeat: number): string {
  return `${parent ?? ""}${stepTo(key)}#${repeat}`;
}
