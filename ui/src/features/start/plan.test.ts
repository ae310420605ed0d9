import { expect, test } from "vitest";
import { titleFor } from "./plan";

test("a title is the task's first line, cut at a word", () => {
  expect(titleFor("\n  Fix  rounding \nin every currency")).toBe("Fix rounding");
  expect(titleFor("word ".repeat(40))).toBe(`${"word ".repeat(16).trim()}…`);
  expect(titleFor("🦀".repeat(100))).toBe(`${"🦀".repeat(80)}…`);
  expect(titleFor(" \n ")).toBeNull();
});
