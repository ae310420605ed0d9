import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { edit, FILE, LIST, lines, openFile, pressOn, review, TOASTS } from "./harness/review.js";

test("damage shows on the row and above the file, and Repair keeps the edit", async (t) => {
  const script = String.raw`printf 'a\nB\nc\n' > build.bat; printf 'def f():\n    # ... rest unchanged\n' > calc.py`;
  const files = { "build.bat": "a\r\nb\r\nc\r\n", "calc.py": "def f():\n    a = 1\n    b = 2\n    return a + b\n" };
  const { app, read } = await review(t, files, script);
  await app.sees(/Line endings changed[^]*Code left out/, LIST);
  await app.sees("All 3 line endings went from CRLF to LF.", FILE);
  await app.screenshots("damage");

  await app.click("Repair", FILE);
  await app.seesNo("Line endings changed", LIST);
  assert.equal(read("build.bat"), "a\r\nB\r\nc\r\n");
  await app.click("Undo", TOASTS);
  await app.sees("Line endings changed", LIST);
  assert.equal(read("build.bat"), "a\nB\nc\n");
});

test("find reaches folded lines, long lines unwrap, and a lock file hides no line that its packages do not explain", async (t) => {
  const files = { "a.txt": `${"wide ".repeat(80)}end\n${lines(300)}`, "yarn.lock": lines(50) };
  const { app } = await review(t, files, `${edit("a.txt", 1)}; ${edit("yarn.lock", 5, 40)}`);
  const widest = () => app.browser.execute((css) => document.querySelector(`${css} code`).offsetHeight, FILE);
  await pressOn(app, "line 1 edited", "w");
  await until(async () => (await widest()) === 20, "one row for the long line");
  await app.press("ArrowRight", "ArrowRight");
  await app.screenshot("unwrapped");
  await app.press("w");
  await until(async () => (await widest()) > 20, "the long line to wrap");

  await app.press("Ctrl+f");
  await app.focusIsIn("[role=search]");
  await app.type("LINE 25");
  await app.sees("1 of 11 lines", FILE);
  await app.press("Shift+Enter");
  await app.sees("line 259", "[data-sought]");
  await app.screenshots("find");
  await app.press("Escape");
  await app.seesNo("of 11 lines", FILE);
  await app.sees("line 259", FILE);

  await openFile(app, "yarn.lock");
  await app.sees("6 lines to read");
  await app.sees("line 5 edited", FILE);
  await app.sees("line 40 edited", FILE);
});

test("with white space ignored, the keys pass over it and one click takes it all back", async (t) => {
  const script = `sed -i 's/^line 2$/  &/; s/^line 30$/& /' a.txt; ${edit("a.txt", 15)}`;
  const { app, read } = await review(t, { "a.txt": lines(40) }, script);
  await pressOn(app, "1 of 3", "i");
  await app.sees("2 changes of white space alone hidden.", FILE);
  await app.seesNo("of 3", FILE);
  await app.press("j");
  await app.sees("no later change", TOASTS);
  await app.screenshots("spacing");
  await app.click("Revert these", FILE);
  await until(() => read("a.txt") === lines(40, 15), "the spacing to be taken back");
});

test("a comment stands under its line, and follows it", async (t) => {
  const { app, turn } = await review(t, { "a.txt": lines(40) }, edit("a.txt", 20));
  await pressOn(app, "line 20 edited", "c");
  await app.focusIsIn("textarea");
  await app.type("Why this?");
  await app.press("Ctrl+Enter");
  await app.sees(/line 20 edited\s+You Why this\?/, FILE);
  await turn("sed -i '1i one\\ntwo' a.txt");
  await app.sees(/two[^]*line 20 edited\s+You Why this\?/, FILE);
  await app.screenshots("line-comment");
});

test("a new file that holds a key is flagged on its row and above its view", async (t) => {
  const { app } = await review(t, {}, `printf 'import os\\nKEY = "ghp_${"A1b2".repeat(9)}"\\n' > client.py`);
  await app.sees("Line 2 adds what looks like a key", FILE);
  await app.sees("Adds a secret", LIST);
  await app.screenshots("secret");
});
