import { expect, test } from "vitest";
import { showFolder, showPath } from "./text";

test("stray bytes, controls and direction marks are spelt out", () => {
  expect(showPath("caf\0e9.txt")).toBe("caf\\xe9.txt");
  expect(showPath("a\nb\x1b[31m")).toBe("a␊b␛[31m");
  expect(showPath("photo\u202egnp.sh")).toBe("photo‹U+202E›gnp.sh");
  expect(showPath("日本語/👩‍🚀.md")).toBe("日本語/👩‍🚀.md");
});

test("only the home folder itself becomes a tilde", () => {
  expect(showFolder("/home/me/code", "/home/me")).toBe("~/code");
  expect(showFolder("/home/meg/code", "/home/me")).toBe("/home/meg/code");
  expect(showFolder("/code", "/")).toBe("/code");
});
