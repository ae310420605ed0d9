import { expect, test } from "vitest";
import { patternOf } from "../parts/SearchedText";
import { parseDocuments } from "./nodes";
import { follow, parsePath } from "./paths";
import { find, flatten, idsAlong, levelsToOpen, ROWS_AT_FIRST, showPathOf } from "./rows";

test("digits, key order and repeated keys are as written", () => {
  const json = String.raw`{"z":9007199254740993,"2":1.10,"1":[{},"],\"\\"],"z":null}`;
  const rows = flatten(parseDocuments([json]), Infinity, new Map(), null);
  expect(rows.slice(1).map((row) => [showPathOf(row), row.node.json])).toEqual([
    [".z", "9007199254740993"],
    ['.["2"]', "1.10"],
    ['.["1"]', String.raw`[{},"],\"\\"]`],
    ['.["1"][0]', "{}"],
    ['.["1"][1]', String.raw`"],\"\\"`],
    [".z", "null"],
  ]);
  expect(new Set(rows.map(({ id }) => id)).size).toBe(rows.length);
});

test("a node stays closed when keys arrive before it", () => {
  const [, closed] = flatten(parseDocuments(['{"b":[1]}']), Infinity, new Map(), null);
  const rows = flatten(parseDocuments(['{"a":[1],"b":[1,2]}']), Infinity, new Map([[closed.id, false]]), null);
  expect(rows.map(showPathOf)).toEqual([".", ".a", ".a[0]", ".b"]);
});

test("a search opens the way to its matches, in escaped text too", () => {
  const roots = parseDocuments([String.raw`{"a":{"b":"Caf\u00e9","c":1},"d":2}`, '{"café":[1]}']);
  const rows = flatten(roots, 0, new Map(), find(roots, patternOf("CAFÉ")));
  expect(rows.map(showPathOf)).toEqual([".[0]", ".[0].a", ".[0].a.b", ".[1]", '.[1]["café"]']);
});

test("a small file starts open, and a large one at its top level", () => {
  expect(levelsToOpen(parseDocuments(["[[[1]]]"]), ROWS_AT_FIRST)).toBe(Infinity);
  expect(levelsToOpen(parseDocuments([JSON.stringify(Array(500).fill([1]))]), ROWS_AT_FIRST)).toBe(1);
});

test("a path is read as a pointer, or as jq or JavaScript write it", () => {
  for (const path of ["/a/0/b.~1c", '.a[0]["b./c"]', '.["a"][0]."b./c"', "$.a[0]['b./c']", 'a.0["b./c"]']) {
    expect(parsePath(path), path).toEqual(["a", "0", "b./c"]);
  }
});

test("a path leads to the last of a repeated key, or as far as it exists", () => {
  const roots = parseDocuments(['{"a":[1],"a":[2]}']);
  const id = idsAlong(follow(roots, ["a", "0"]).nodes).at(-1);
  expect(flatten(roots, Infinity, new Map(), null).find((row) => row.id === id)?.node.json).toBe("2");
  expect(follow(roots, ["a", "1", "b"])).toMatchObject({ nodes: { length: 2 }, missing: "1" });
});
