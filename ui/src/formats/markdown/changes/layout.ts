import type { Anchor } from "../../../data";
import type { MarkedBlock, Versions } from "../../../host";
import { keyMaker } from "../../parts/keyMaker";
import { parseHtml, quoteOf } from "../blocks";

export interface Piece extends MarkedBlock {
  /** Its parsed HTML or, for a table's row, that row. */
  element: Element;
  /** Whether it is the first piece of its change. */
  leads: boolean;
}

/** What the page places as one: a block, or the rows of a table. */
export interface Group {
  key: string;
  pieces: Piece[];
}

export interface Change {
  id: string;
  group: number;
  pieces: Piece[];
}

export function isRow({ role }: MarkedBlock): boolean {
  return role === "row" || role === "header_row";
}

export function layOut(blocks: MarkedBlock[]): { groups: Group[]; changes: Change[] } {
  const groups: Group[] = [];
  const changes: Change[] = [];
  const unique = keyMaker();
  // One document for all, since making thousands is slow.
  const inert = parseHtml("").ownerDocument;
  for (const block of blocks) {
    const holder = inert.createElement("div");
    holder.innerHTML = block.html;
    const row = isRow(block) ? holder.querySelector("tr:has(td, th)") : null;
    const leads = block.change !== null && block.change !== changes.at(-1)?.id;
    const piece = { ...block, element: row ?? holder, leads };
    const table = groups.at(-1)?.pieces;
    if (block.role === "row" && table?.[0] && isRow(table[0])) table.push(piece);
    else groups.push({ key: unique(block.html), pieces: [piece] });
    if (block.change === null) continue;
    if (piece.leads) changes.push({ id: block.change, group: groups.length - 1, pieces: [] });
    changes.at(-1)?.pieces.push(piece);
  }
  return { groups, changes };
}

/** What these pieces say now or, if they were all removed, what they said. */
export function anchorOn({ session, path }: Versions, pieces: Piece[]): Anchor {
  const present = pieces.filter(({ line }) => line !== null);
  const [first, last] = [present[0], present.at(-1)];
  const line = first?.line ?? null;
  const lines = line !== null && last?.line ? last.line + last.lines - line : 0;
  const quote = (first ? present : pieces).map(({ element }) => textOf(element)).join("\n");
  return { session, path, line, lines, place: null, quote };
}

/** Without what is struck out. */
function textOf(marked: Element): string {
  const element = marked.cloneNode(true) as Element;
  element.querySelectorAll("del.changed").forEach((struck) => struck.remove());
  return element.localName === "tr" ? Array.from(element.children, quoteOf).join(" | ") : quoteOf(element);
}
