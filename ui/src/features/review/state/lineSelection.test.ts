import { expect, test } from "vitest";
import { between, hasLinesToChoose, selectionAfterKey, targetOf } from "./lineSelection";

const hunk = { id: "h", kind: "lines", old_lines: 2, new_lines: 3, ownership: "own" };

test("a range runs down a unified change, and across the rows of a split one", () => {
  expect(between(hunk, 3, 1, false)).toEqual([1, 2, 3]);
  expect(between(hunk, 1, 4, true)).toEqual([1, 3, 4]);
});

test("keys choose lines, stop at the change's end, and count each side from its start", () => {
  const keys = ["ArrowUp", "ArrowDown", " ", "ArrowDown", "ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown"];
  const chosen = keys.reduce(selectionAfterKey, { hunk, lines: new Set(), anchor: 0, head: 0 });
  expect(targetOf(chosen)).toEqual({ type: "lines", id: "h", old: [1], new: [1, 2] });
});

test("a renamed or binary file and another session's change have no lines to choose", () => {
  const others = [{ kind: "whole" }, { kind: "whole", old_lines: 0, new_lines: 0 }, { ownership: "other" }];
  expect(others.map((more) => hasLinesToChoose({ ...hunk, ...more }))).toEqual([false, false, false]);
});
