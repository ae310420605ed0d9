import { diffArrays } from "diff";
import { expect, test } from "vitest";
import { relocateRows } from "./anchor";
import { describeChange } from "./describe";
import { describeInvisible, hasMixedEndings, Lines, scopeOf } from "./lines";
import { contentOf, diffRows, excerptRows, keyOf, MAX_ROWS, textRows } from "./rows";

const UNIFIED = { split: false, context: 3, unfolded: [] };
const text = (content) => ({ type: "text", text: content, mode: 0o644 });
const numbered = (count) => Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join("");

/** One change for each run of differing lines. */
function compare(before, after) {
  const blocks = [];
  let [old_index, new_index, open] = [0, 0, null];
  for (const { count, added, removed } of diffArrays(
    before.match(/[^\n]*\n|[^\n]+/g) ?? [],
    after.match(/[^\n]*\n|[^\n]+/g) ?? [],
  )) {
    if (!added && !removed) open = null;
    else if (!open) blocks.push((open = { hunk: `h${old_index}`, old_index, old_lines: 0, new_index, new_lines: 0 }));
    if (removed) open.old_lines += count;
    if (added) open.new_lines += count;
    if (!added) old_index += count;
    if (!removed) new_index += count;
  }
  const hunks = blocks.map(({ hunk }) => ({ id: hunk, kind: "lines" }));
  const diff = { path: "a.txt", old: text(before), new: text(after), hunks, blocks, problems: [] };
  return [diff, { old: new Lines(before), new: new Lines(after) }];
}

function sketch(rows) {
  const mark = (row) =>
    !row.block
      ? `${row.new + 1}`
      : `${row.old === null ? "" : `-${row.old + 1}`}${row.new === null ? "" : `+${row.new + 1}`}`;
  return rows
    .map((row) => (row.type === "line" ? mark(row) : row.type === "gap" ? `(${row.span[1] - row.span[0]})` : row.type))
    .join(" ");
}

test("a change has three lines on each side, and the rest folds", () => {
  const compared = compare(numbered(30), numbered(30).replace("line 10\n", "ten\nand more\n"));
  expect(sketch(diffRows(...compared, UNIFIED))).toBe("(6) 7 8 9 -10 +10 +11 12 13 14 (17)");
  expect(sketch(diffRows(...compared, { ...UNIFIED, split: true }))).toBe("(6) 7 8 9 -10+10 +11 12 13 14 (17)");
  expect(
    sketch(
      diffRows(...compared, {
        ...UNIFIED,
        unfolded: [
          [4, 6],
          [13, 28],
        ],
      }),
    ),
  ).toMatch(/^\(4\) 5 6 7 .* 29 30 31$/);
});

test("whatever the edits, every line of both sides is drawn or folded exactly once, in order", () => {
  let seed = 7;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  for (let round = 0; round < 200; round++) {
    const before = numbered(random(60));
    const after = before.replace(/.*\n/g, (line) => ["", `new ${line}`, `${line}extra\n`][random(14)] ?? line);
    if (before === after) continue;
    const [diff, sides] = compare(before, after);
    const from = random(60);
    const rows = diffRows(diff, sides, {
      split: round % 2 === 0,
      context: random(4),
      unfolded: [[from, from + random(20)]],
    });

    const next = { old: 0, new: 0 };
    for (const row of rows) {
      for (const side of ["old", "new"]) {
        if (row.type === "gap") next[side] += row.span[1] - row.span[0];
        if (row.type === "line" && row[side] !== null) expect(row[side]).toBe(next[side]++);
      }
      if (row.type === "line" && row.block) expect(row.stop).toBe(row.block.hunk);
    }
    expect(next).toEqual({ old: sides.old.length, new: sides.new.length });
    expect(new Set(rows.map(keyOf)).size).toBe(rows.length);
  }
});

test("a change with no lines gets a card, ahead of the others", () => {
  const [diff, sides] = compare("a\n", "b\n");
  diff.hunks.push({ id: "mode", kind: "mode" });
  expect(sketch(diffRows(diff, sides, UNIFIED))).toBe("card -1 +1");
});

test("an excerpt holds one change, and the whole file marks its new lines", () => {
  const compared = compare(numbered(9), numbered(9).replace("line 2", "two").replace("line 8", "eight"));
  expect(sketch(excerptRows(...compared, "h7"))).toBe("7 -8 +8 9");
  expect(sketch(textRows(...compared))).toBe("1 +2 3 4 5 6 7 +8 9");
});

test("rows past the limit give way to one that says so", () => {
  const lines = new Lines("\n".repeat(MAX_ROWS + 5));
  const block = { hunk: "all", old_index: 0, old_lines: 0, new_index: 0, new_lines: lines.length };
  const diff = { hunks: [{ id: "all", kind: "whole" }], blocks: [block] };
  const rows = diffRows(diff, { old: new Lines(""), new: lines }, UNIFIED);
  expect([rows.length, rows.at(-1).type]).toEqual([MAX_ROWS + 1, "cut"]);
});

test.each([
  ["a\r\nb\r\n", "a\nb\n", "Only line endings: CRLF → LF"],
  ["a\n", "a", "Final newline removed"],
  ["a", "a\r\n", "Final newline added"],
  ["\uFEFFa\n", "a\n", "Byte order mark removed"],
  ["\ta\n", "    a\n", "Only spacing changed"],
  ["a\r\n", "b\n", null],
])("%j to %j is labelled %j", (before, after, label) => {
  const [diff, sides] = compare(before, after);
  expect(describeInvisible(sides, diff.blocks[0])).toBe(label);
});

test("endings show only where they differ", () => {
  const mixed = (before, after) => {
    const [diff, sides] = compare(before, after);
    return hasMixedEndings(sides, diff.blocks[0]);
  };
  expect(mixed("a\r\n", "b\r\n")).toBe(false);
  expect(mixed("a\r\n", "b\n")).toBe(true);
  expect(mixed("a\r\n", "a\r\nb\n")).toBe(true);
});

test("an indented line is placed by the unindented one above it", () => {
  const lines = new Lines("impl Money {\n    fn a() {}\n}\n");
  expect([scopeOf(lines, 1), scopeOf(lines, 2)]).toEqual(["impl Money", null]);
});

test("the rows on screen are found again after lines arrive above them", () => {
  const list = (after) => {
    const [diff, sides] = compare("", after);
    return diffRows(diff, sides, UNIFIED).map((row) => contentOf(row, sides));
  };
  const [before, after] = [list(numbered(100)), list(`line 51\n\n\n${numbered(100)}`)];
  const seen = before.slice(51, 60).map((content, offset) => ({ index: 51 + offset, content }));
  const found = relocateRows(seen, after.length, (index) => after[index]);
  expect(found.index - found.row.index).toBe(3);
  expect(relocateRows(seen, 5, () => "other")).toBeNull();
});

test.each([
  [{ type: "absent" }, { type: "binary", size: 2048, mode: 0o755 }, "New binary file: 2.0 KiB, executable"],
  [{ type: "link", target: "a" }, { type: "link", target: "b" }, "Symbolic link changed: a → b"],
  [text("x\n"), { type: "folder" }, "File replaced by a folder"],
  [{ type: "folder" }, { type: "absent" }, "Deleted folder"],
  [{ type: "uncaptured", reason: "too large" }, { type: "absent" }, "Deleted, and cannot be restored"],
])("a card puts %j to %j into words", (old, now, words) => {
  const sides = { old: Lines.of(old), new: Lines.of(now) };
  const { title, detail } = describeChange({ old, new: now, blocks: [] }, { kind: "whole" }, sides, null);
  expect(`${title}: ${detail}`).toContain(words);
});
