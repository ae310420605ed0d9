import { expect, test } from "vitest";
import { relativeTo, suggestName } from "./names";

test.each([
  ["src/a.test.rs", ["src/a.test.rs"], "src/a.test.v3.rs"],
  ["src/a.rs", ["src/a.rs", "src/a.v3.rs"], "src/a.v3-2.rs"],
  [".env", [".env"], ".env.v3"],
  ["v1.0/Makefile", ["v1.0/Makefile"], "v1.0/Makefile.v3"],
  ["src/gone.rs", ["src/a.rs"], "src/gone.rs"],
  ["gone/a.rs", ["a.rs"], "gone/a.rs"],
  ["caf\0e9/two\nlines.txt", ["caf\0e9/two\nlines.txt"], "two_lines.v3.txt"],
])("a copy of %j among %j is offered as %j", (path, files, expected) => {
  expect(suggestName(path, 3, files)).toBe(expected);
});

test.each(["src/a.rs", "./src/a.rs", "~/shop/src/a.rs", "/home/me/shop/src/a.rs"])("%s names the file", (typed) => {
  expect(relativeTo("/home/me/shop", "/home/me", typed)).toBe("src/a.rs");
});
