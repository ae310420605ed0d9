import type { Block, Side } from "../../../host";

export type Ending = "LF" | "CRLF" | "none";

/** One side of a diff, line by line. */
export class Lines {
  readonly length: number;
  /** Where each line feed is. A string for every line of a long file would keep the collector busy. */
  private readonly feeds: number[] = [];

  constructor(readonly source: string) {
    for (let at = source.indexOf("\n"); at >= 0; at = source.indexOf("\n", at + 1)) this.feeds.push(at);
    this.length = this.feeds.length + Number(source !== "" && !source.endsWith("\n"));
  }

  static of(side: Side): Lines {
    return new Lines(side.type === "text" ? side.text : "");
  }

  /** Without its ending. */
  text(index: number): string {
    if (index < 0 || index >= this.length) return "";
    const line = this.source.slice((this.feeds[index - 1] ?? -1) + 1, this.feeds[index]);
    return this.ending(index) === "CRLF" ? line.slice(0, -1) : line;
  }

  ending(index: number): Ending {
    const feed = this.feeds[index];
    if (feed === undefined) return "none";
    return this.source[feed - 1] === "\r" ? "CRLF" : "LF";
  }

  texts(start: number, count: number): string[] {
    return Array.from({ length: count }, (_, offset) => this.text(start + offset));
  }
}

export interface Sides {
  old: Lines;
  new: Lines;
}

/** Whether a block's lines and the line before them end in more than one way, so that endings are worth showing. */
export function hasMixedEndings(sides: Sides, block: Block): boolean {
  const endings = new Set<Ending>();
  const add = (lines: Lines, start: number, count: number): void => {
    for (let index = start; index < start + count; index++) endings.add(lines.ending(index));
  };
  add(sides.old, block.old_index, block.old_lines);
  add(sides.new, block.new_index, block.new_lines);
  if (block.old_lines === 0 && block.old_index > 0) add(sides.old, block.old_index - 1, 1);
  return endings.has("LF") && endings.has("CRLF");
}

/** Says what changed in a block whose two sides read the same, and null for any other. */
export function describeInvisible(sides: Sides, block: Block): string | null {
  if (block.old_lines !== block.new_lines) return null;
  const found = new Set<string>();
  for (let offset = 0; offset < block.old_lines; offset++) {
    const [oldIndex, newIndex] = [block.old_index + offset, block.new_index + offset];
    const [before, after] = [sides.old.text(oldIndex), sides.new.text(newIndex)];
    if (before === `\uFEFF${after}`) found.add("Byte order mark removed");
    else if (after === `\uFEFF${before}`) found.add("Byte order mark added");
    else if (before !== after) {
      if (before.replace(/\s/g, "") !== after.replace(/\s/g, "")) return null;
      found.add("Only spacing changed");
    }

    const [from, to] = [sides.old.ending(oldIndex), sides.new.ending(newIndex)];
    if (from === to) continue;
    if (from === "none") found.add("Final newline added");
    else if (to === "none") found.add("Final newline removed");
    else found.add(`Only line endings: ${from} → ${to}`);
  }
  if (found.size === 0) return "Only bytes that do not show changed";
  return found.size === 1 ? [...found].join() : "Only invisible characters changed";
}

/** How far up to look for the line that opens a block's scope. */
const SCOPE_REACH = 500;

/** The nearest unindented line above an indented one, which in most languages names the function or type. */
export function scopeOf(lines: Lines, index: number): string | null {
  if (!/^\s/.test(lines.text(index))) return null;
  for (let above = index - 1; above >= Math.max(0, index - SCOPE_REACH); above--) {
    const text = lines.text(above);
    if (/^[\p{L}_$]/u.test(text)) return text.slice(0, 120).replace(/\b\(.*|[\s{(:]+$/, "");
  }
  return null;
}
