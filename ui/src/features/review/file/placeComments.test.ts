import { expect, test } from "vitest";
import { Lines } from "../diff/lines";
import { placeComments } from "./placeComments";

const text = (words) => new Lines(`${words.replaceAll(" ", "\n")}\n`);
const comment = (anchor, gone = false) => ({ gone, anchor: { line: null, lines: 1, place: null, ...anchor } });

function places(anchor, { old = "", now = "", removed = [], isPast = false, gone = false }) {
  const blocks = removed.map((old_index) => ({ old_index, old_lines: 1 }));
  const placed = placeComments([comment(anchor, gone)], { old: text(old), new: text(now) }, blocks, isPast);
  return [[...placed.old.keys()], [...placed.new.keys()], placed.loose.length];
}

test("a comment on a removed line stays with the nearest removed copy, and is loose once that is decided", () => {
  const anchor = { place: "removed from line 2", quote: "b" };
  expect(places(anchor, { old: "x b y b z b", removed: [3, 5] })).toEqual([[3], [], 0]);
  expect(places(anchor, { old: "x b" })).toEqual([[], [], 1]);
});

test("the past shows a comment where it has the quoted lines, and nowhere else", () => {
  const anchor = { line: 9, lines: 2, quote: "b\nc" };
  expect(places(anchor, { now: "b x b c", isPast: true })).toEqual([[], [3], 0]);
  expect(places(anchor, { now: "a b", isPast: true })).toEqual([[], [], 0]);
});

test("a comment on the whole file, or on lines beyond its end, still shows", () => {
  expect(places({ quote: "" }, { now: "a" })).toEqual([[], [], 1]);
  expect(places({ line: 9, quote: "z" }, { now: "a b", gone: true })).toEqual([[], [1], 0]);
});
