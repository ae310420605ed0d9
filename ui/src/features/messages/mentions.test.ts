import { expect, test } from "vitest";
import { mentionAt, mentionOf } from "./mentions";

test("a mention starts a word, and reaches past the cursor to that word's end", () => {
  expect(mentionAt("see (@src/ma.rs), then", 12)).toEqual({ start: 5, end: 15, typed: "src/ma" });
  expect(mentionAt("@", 1)).toEqual({ start: 0, end: 1, typed: "" });
  expect(mentionAt("me@example.com", 14)).toBeUndefined();
  expect(mentionAt("@a ", 3)).toBeUndefined();
  expect(mentionAt("@a", 0)).toBeUndefined();
});

test("a name with a space is quoted", () => {
  expect(mentionOf("docs/two words.md")).toBe('@"docs/two words.md" ');
});
