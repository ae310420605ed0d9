import { expect, test } from "vitest";
import { lineOf } from "../state/lineSelection";
import { Lines } from "./lines";
import { ignoreWhitespace } from "./spacing";

function unspaced(before, after) {
  const sides = { old: new Lines(before), new: new Lines(after) };
  const block = { hunk: "h", old_index: 0, old_lines: sides.old.length, new_index: 0, new_lines: sides.new.length };
  return ignoreWhitespace({ hunks: [{ id: "h", kind: "lines" }], blocks: [block] }, sides);
}

test("wrapping code in a block leaves the two new lines, which can still be chosen", () => {
  const { diff, hidden } = unspaced("a\nb\n", "if {\n  a\r\n\tb\n}\n");
  expect(hidden.size).toBe(0);
  expect(diff.blocks).toMatchObject([
    { old_index: 0, old_lines: 0, new_index: 0, new_lines: 1 },
    { old_index: 2, old_lines: 0, new_index: 3, new_lines: 1 },
  ]);
  expect(lineOf(diff.blocks[1], "new", 3)).toBe(5);
});

test("a change of white space alone is hidden, and a no-break space is not white space", () => {
  expect(unspaced("a = 1\n", "a=1 \n")).toMatchObject({ diff: { hunks: [], blocks: [] }, hidden: new Set(["h"]) });
  expect(unspaced("a = 1\n", "a\u00a0= 1\n").hidden.size).toBe(0);
});
