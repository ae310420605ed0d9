import { expect, test } from "vitest";
import { quotePaths } from "./quotePaths";

test("each path is one word, whatever it holds", () => {
  expect(quotePaths(["/a b/it's $HOME.png", "/日本"])).toBe(String.raw`'/a b/it'\''s $HOME.png' '/日本' `);
});

test("line ends, escapes and stray bytes in a name are spelt out", () => {
  expect(quotePaths(["/a\nb\x1b\u009b\0e9"])).toBe(String.raw`'/a'$'\x0A''b'$'\x1B'''$'\xC2\x9B'''$'\xe9''' `);
});
