import { expect, test } from "vitest";
import { languageOf, languages } from "./languages";
import { tokenize } from "./tokenize";

const spell = (lines) => lines.map((line) => line.map((token) => token.text).join("")).join("\n");

test("paths and fence labels name a language, in any letter case", () => {
  expect(languageOf("src/money.RS")).toBe("rust");
  expect(languageOf("a.d/Makefile")).toBe("makefile");
  expect(languageOf("CMakeLists.txt")).toBe("cmake");
  expect(languageOf("python")).toBe("python");
  expect(languageOf("notes.txt")).toBeUndefined();
  expect(languageOf("constructor")).toBeUndefined();
});

test("a comment that spans lines is coloured on each of them", async () => {
  const lines = await tokenize("/* one\ntwo */\nfn main() {}", "rust");
  expect(lines[1]).toEqual([{ text: "two */", kind: "comment" }]);
  expect(lines[2][0]).toEqual({ text: "fn", kind: "keyword" });
});

test("every grammar's tokens spell the text exactly", async () => {
  const text = '\uFEFF<a href="x">&amp;</a>\r\n\n\tif (x) { "unclosed 日本語\n# 1\n';
  for (const language of Object.keys(languages)) {
    expect(spell(await tokenize(text, language)), language).toBe(text);
  }
}, 60_000);

test("a very long line stays plain and its neighbours keep their colour", async () => {
  const long = "let a = 1; ".repeat(500);
  const lines = await tokenize(`${long}\nlet b;`, "javascript");
  expect(lines[0]).toEqual([{ text: long, kind: null }]);
  expect(lines[1][0].kind).toBe("keyword");
});
