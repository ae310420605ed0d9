import { expect, test } from "vitest";
import { mentionsIn } from "./fileMentions";

test.each([
  ["  --> src/money.rs:41:9", "src/money.rs", 41],
  ["ui/App.tsx(12,5): error TS2322", "ui/App.tsx", 12],
  ['  File "./my scripts/run.py", line 7, in main', "./my scripts/run.py", 7],
  ["⏺ Update(docs/größe.md)", "docs/größe.md", undefined],
  ["I changed README.md.", "README.md", undefined],
  ["make: *** [Makefile:3: all] Error 1", "Makefile", 3],
  ["see app/(shop)/[id]/page.tsx#L20", "app/(shop)/[id]/page.tsx", 20],
  ["../价格.csv:2:yen,0", "../价格.csv", 2],
])("%s mentions %s", (text, path, line) => {
  const [first] = mentionsIn(text);
  expect(first).toMatchObject({ path, line, start: text.indexOf(path) });
});

test("words, times and versions are not mentions", () => {
  expect(mentionsIn("test passed at 12:30 with 1.2.3 ...")).toEqual([]);
});
