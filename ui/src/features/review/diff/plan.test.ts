import { expect, test } from "vitest";
import { Lines } from "./lines";
import { planOf } from "./plan";
import { diffRows, keyOf } from "./rows";

const sidesOf = (old, now) => ({ old: new Lines("\n".repeat(old)), new: new Lines("\n".repeat(now)) });
const place = (side, start, lines, path = "a") => ({ path, side, start, lines });
const marksOf = (groups, editsInMoves = []) => ({
  file: { path: "a", old_path: null },
  folds: groups.flatMap((group) => group.pairs.map((pair) => ({ group, pair }))),
  editsInMoves,
});

function diffOf(...runs) {
  const blocks = runs.map(([old_index, old_lines, new_index, new_lines], at) => {
    return { hunk: `h${at}`, old_index, old_lines, new_index, new_lines };
  });
  return {
    blocks,
    hunks: blocks.map(({ hunk }, at) => ({ id: hunk, kind: "lines", ownership: runs[at][4] ?? "own" })),
  };
}

function sketch(diff, sides, marks) {
  const plan = planOf(diff, marks);
  const rows = diffRows(diff, sides, { split: false, context: 1, unfolded: [], plan, isOpen: (it) => it.isExample });
  const line = (row) =>
    (row.isMoved ? "=" : !row.block ? "" : row.new === null ? "-" : "+") + ((row.new ?? row.old) + 1);
  return rows.map((row) =>
    row.type === "line" ? line(row) : row.type === "fold" ? `[${row.parts.length}]` : row.type,
  );
}

test("close changes are one stop, unless one is somebody else's or they are long", () => {
  const keys = (...runs) => planOf(diffOf(...runs), undefined).stops.map(({ key }) => key);
  expect(keys([0, 1, 0, 1], [3, 1, 3, 1], [7, 1, 7, 1])).toEqual(["h0+h1", "h2"]);
  expect(keys([0, 1, 0, 1], [2, 1, 2, 1, "outside"], [4, 1, 4, 1])).toEqual(["h0", "h1", "h2"]);
  expect(keys([0, 10, 0, 10], [11, 1, 11, 1])).toEqual(["h0", "h1"]);
});

test("a repeated replacement shows its example, and its other places share a row", () => {
  const pairs = [5, 15, 25].map((start) => ({ old: place("old", start, 1), new: place("new", start, 1) }));
  const diff = diffOf([4, 1, 4, 1], [14, 1, 14, 1], [24, 1, 24, 1], [34, 1, 34, 1]);
  expect(sketch(diff, sidesOf(35, 35), marksOf([{ id: "g", kind: "repeated", pairs }])).join(" ")).toBe(
    "gap 4 [1] -5 +5 6 [2] gap 34 -35 +35",
  );
});

test("an edit in a move stands against the line that it came from, among its moved neighbours", () => {
  const moved = (from, to, lines) => ({ old: place("old", from, lines, "b"), new: place("new", to, lines) });
  const marks = marksOf(
    [{ id: "g", kind: "moved", pairs: [moved(100, 1, 9), moved(110, 11, 9)] }],
    [{ id: "e", ...moved(109, 10, 1) }],
  );
  expect(sketch(diffOf([0, 0, 0, 19]), sidesOf(0, 19), marks).join(" ")).toBe("[1] =8 =9 -109 +10 =11 =12 [1]");
});

test("a few moved lines between two edits show whole, in place of a fold", () => {
  const moved = (from, to, lines) => ({ old: place("old", from, lines, "b"), new: place("new", to, lines) });
  const marks = marksOf(
    [{ id: "g", kind: "moved", pairs: [moved(101, 1, 1), moved(103, 3, 5)] }],
    [2, 8].map((line) => ({ id: `e${line}`, ...moved(100 + line, line, 1) })),
  );
  expect(sketch(diffOf([0, 0, 0, 8]), sidesOf(0, 8), marks).join(" ")).toBe("[1] -102 +2 =3 =4 =5 =6 =7 -108 +8");
});

test("whatever is folded, each changed line is drawn once or is in one fold of its own group", () => {
  let seed = 11;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  for (let round = 0; round < 500; round++) {
    const [runs, at] = [[], { old: 0, new: 0 }];
    const groups = ["moved", "repeated", "formatting"].map((kind) => ({ id: kind, kind, pairs: [] }));
    const expected = new Map();
    for (let count = 1 + random(6); count > 0; count--) {
      const skip = random(8);
      const start = { old: (at.old += skip), new: (at.new += skip) };
      for (let pieces = 1 + random(4); pieces > 0; pieces--) {
        const [group, sizes] = [groups[random(5)], [random(4), 1 + random(3)]];
        const [old, now] = ["old", "new"].map((side, n) => {
          const lines = sizes[(n + round) % 2];
          for (let line = 0; line < lines; line++) expected.set(`${side} ${at[side] + line}`, group?.id ?? "read");
          return place(side, (at[side] += lines) - lines + 1, lines);
        });
        group?.pairs.push({ old, new: now });
      }
      runs.push([start.old, at.old - start.old, start.new, at.new - start.new]);
    }
    const diff = diffOf(...runs);
    const plan = planOf(diff, marksOf(groups));
    const open = new Set(plan.stops.filter(() => random(3) === 0));
    const layout = { split: round % 3 === 0, context: random(4), unfolded: [], plan, isOpen: (it) => open.has(it) };
    const rows = diffRows(diff, sidesOf(at.old + 5, at.new + 5), layout);

    const found = [];
    const note = (side, index, { label }) => found.push([`${side} ${index}`, label?.group.id ?? "read"]);
    for (const row of rows) {
      for (const side of ["old", "new"]) {
        if (row.type === "line" && row.block && row[side] !== null) note(side, row[side], row.block.stop);
        for (const part of row.type === "fold" && !row.isOpen ? row.parts : []) {
          expect(row.of.label).toBeDefined();
          for (let line = 0; line < part[`${side}_lines`]; line++) note(side, part[`${side}_index`] + line, row.of);
        }
      }
    }
    expect(found.sort()).toEqual([...expected].sort());
    expect(new Set(rows.map(keyOf)).size).toBe(rows.length);
    expect(new Set(plan.stops.map(({ key }) => key)).size).toBe(plan.stops.length);
  }
});
