// Double clicks, stray clicks and keys that have nothing to do.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";
import { withAgent } from "./harness/recorder.js";
import { DIALOG, edit, FILE, lines, LIST, openFile, pressOn, review, REVIEW, TOASTS } from "./harness/review.js";

const BOX = "[aria-label='Message the agent']";

const valueOf = async (app, css) => (await app.find(css)).getValue();
const holds = (app, css, text) => until(async () => (await valueOf(app, css)) === text, `${css} to hold ${text}`);
const clickOutside = (app) => app.browser.action("pointer").move({ x: 8, y: 600 }).down().up().perform();
const operations = async (app, cwd) => (await app.json(["log"], { cwd })).filter(({ type }) => type === "operation");

test("a double click decides one change, undoes one operation, and leaves open the dialog that it opened", async (t) => {
  const files = { "a.csv": "id,n\nA,10\nB,10\nC,10\nD,10\n" };
  const { app, cwd, read } = await review(t, files, "sed -i s/10/11/ a.csv");
  await app.sees("4 changed", FILE);
  await app.doubleClick("Revert", FILE);
  await app.sees("3 changed", FILE);
  // Decisions are made in order, so a second revert would have come before this one.
  await pressOn(app, "3 changed", "a");
  await until(async () => (await operations(app, cwd)).some(({ kind }) => kind === "accept"));
  assert.equal(read("a.csv"), "id,n\nA,10\nB,11\nC,11\nD,11\n");

  await app.sees("2 changed", FILE);
  await app.doubleClick("Undo: ", REVIEW);
  await app.sees("3 changed", FILE);
  await app.doubleClick("Revert all", REVIEW);
  await app.sees("Revert these files?", DIALOG);
  assert.deepEqual(
    (await operations(app, cwd)).map(({ undone }) => undone),
    [false, true],
  );
  await app.click("Cancel");

  await app.doubleClick("New", "nav");
  await app.sees("New session", DIALOG);
  await clickOutside(app);
  await app.seesNo("New session", DIALOG);
});

test("a check's failure goes once, and to the agent in front", async (t) => {
  const { app, cwd, received, is } = await withAgent(t, {});
  await is("idle");
  await app.belay(["start", "--", app.script("newer", "echo listening; cat")], { cwd });
  await app.click("newer", "[aria-label=Terminals][role=tablist]");
  await app.terminalShows("listening");
  await app.click("agent", "[aria-label=Terminals][role=tablist]");
  await assert.rejects(app.belay(["check", "--", "sh", "-c", "echo wrong; exit 1"], { cwd }));
  await app.doubleClick("Send to agent");
  await until(() => received().endsWith("\r"));
  await app.press("Ctrl+Shift+M");
  await app.type("Last");
  await app.press("Ctrl+Enter");
  await app.sees(/^Last/, "[aria-label='Queued messages']");
  assert.match(received(), /^<[^<]*wrong[^<]*>\r$/);
});

test("an Enter that is held down does not confirm the dialog that it opened", async (t) => {
  const { app, read } = await review(t, { "a.txt": lines(3) }, edit("a.txt", 2));
  await pressOn(app, "line 2 edited");
  await app.click("Revert all");
  await app.focusIsIn(`${DIALOG} button`);
  // WebDriver holds no key down for long enough to repeat.
  const isLetThrough = () =>
    document.activeElement.dispatchEvent(
      new KeyboardEvent("keydown", { key: "Enter", repeat: true, bubbles: true, cancelable: true }),
    );
  assert.equal(await app.browser.execute(isLetThrough), false);
  await app.press("Enter");
  await until(() => read("a.txt") === lines(3));
});

test("a task outlives a stray click and Escape, and all its lines reach a session that runs any command", async (t) => {
  const app = await setUp(t);
  await app.open(app.folder("work"));
  await app.click("Any command");
  await app.fill("[aria-label=Command]", "cat");
  await app.fill("#new-task", "Tidy up");
  await app.press("Shift+Enter");
  await app.type("and keep the tests");
  await clickOutside(app);
  await app.sees("waits in the message box", DIALOG);
  await app.screenshots("slips-task");

  await app.press("Escape");
  await app.seesNo("New session", DIALOG);
  await app.click("Open a folder");
  await holds(app, "#new-task", "Tidy up\nand keep the tests");
  await holds(app, "[aria-label=Command]", "cat");
  await app.fill("#new-folder", "~/work");
  await app.click("Start");
  await holds(app, BOX, "Tidy up\nand keep the tests");
  assert.equal((await app.json(["sessions"]))[0].title, "Tidy up");

  await app.press("Ctrl+Shift+N");
  await app.fill("#new-task", "Never mind");
  await app.click("Cancel");
  await app.press("Ctrl+Shift+N");
  assert.equal(await valueOf(app, "#new-task"), "");
});

test("a setting is saved by Escape, and one that is refused says so and is there to correct", async (t) => {
  const app = await setUp(t);
  const field = "[id='window.font']";
  await app.open();
  await app.sees("Open a folder");
  await app.press("Ctrl+,");
  await app.fill(field, "DejaVu Sans");
  await app.press("Escape");
  await until(async () => (await app.json(["config", "window.font"])) === "DejaVu Sans");

  const size = "[id='terminal.font_size']";
  await app.press("Ctrl+,");
  await app.fill(size, "huge");
  await app.press("Escape");
  await app.sees("font_size", TOASTS);
  await app.press("Ctrl+,");
  await holds(app, size, "huge");
});

test("an edit to a queued message outlives a switch of session, and Escape offers it back", async (t) => {
  const { app, is } = await withAgent(t, {});
  const field = "[aria-label='Queued message']";
  await app.belay(["new", app.folder("other"), "--title", "Other"]);
  await is("working");
  await app.press("Ctrl+Shift+M");
  await app.type("First");
  await app.press("Ctrl+Enter");
  await app.click("Edit the message");
  await app.focusIsIn(field);
  await app.type(" and second");
  await app.press("Ctrl+Shift+PageDown");
  await app.seesNo("It waits while you edit");
  await app.press("Ctrl+Shift+PageDown");
  await holds(app, field, "First and second");

  await (await app.find(field)).click();
  await app.press("Escape");
  await app.click("Put your edit in the box", TOASTS);
  await holds(app, BOX, "First and second");
});

test("the keys go on after a click on a button that leaves with its change", async (t) => {
  const files = { "a.md": "One 10.\n\nSame.\n\nTwo 10.\n\nSame too.\n\nThree 10.\n", "b.json": '{"a": 10, "b": 10}\n' };
  const { app, read } = await review(t, files, "sed -i s/10/11/g a.md b.json");
  await openFile(app, "a.md");
  await app.sees("1 of 3 changes", FILE);
  await app.click("Revert this change", FILE);
  await pressOnly(app, "1 of 2 changes", "r");
  await until(() => read("a.md").includes("Two 10"));

  await openFile(app, "b.json");
  await app.click("Revert", "[aria-label='Changed values']");
  await pressOnly(app, "1 changed", "r");
  await until(() => read("b.json") === files["b.json"]);
});

/** As `pressOn`, with the focus wherever it is. */
async function pressOnly(app, text, key) {
  await app.sees(text, FILE);
  await app.find(`${REVIEW}[aria-busy=false]`);
  await app.press(key);
}

test("a key that can do nothing says why", async (t) => {
  const { app, read } = await review(t, { "a.json": '{"a": 1}\n' }, `echo '{ "a": 1 }' > a.json`);
  await pressOn(app, "The values are the same");
  for (const [key, why] of [
    ["u", "nothing to undo"],
    ["j", "no later change"],
    ["p", "no earlier file"],
    ["]", "T shows it"],
    ["Ctrl+Shift+M", "No agent is running"],
    ["Ctrl+Shift+A", "No suggested command"],
  ]) {
    await app.press(key);
    await app.sees(why, TOASTS);
  }
  await app.press("r");
  await app.sees("Only the lines differ", TOASTS);
  await app.screenshots("slips-keys");
  await pressOn(app, '{ "a": 1 }', "r");
  await until(() => read("a.json") === '{"a": 1}\n');

  await app.sees("All reviewed", REVIEW);
  // The list moves on before the engine answers, and that answer's toast would replace the next.
  await app.sees("Reverted", TOASTS);
  await app.press("a");
  await app.sees("No file is open", TOASTS);
  await app.command("Open the latest turn");
  await pressOn(app, "a.json", "Shift+R");
  await app.sees("no longer pending", TOASTS);
});

test("K visits every change that J does, in lines, tables, trees and documents", async (t) => {
  const rows = Array.from({ length: 300 }, (_, at) => `r${at},10\n`).join("");
  const files = {
    "a.txt": lines(20),
    "b.csv": "id,n\nA,10\nB,10\n",
    "c.json": '{"x": 10, "y": 10}\n',
    "d.md": "One 10.\n\nSame.\n\nTwo 10.\n",
    "docs/e.txt": lines(20),
    "docs/f.csv": `id,n\n${rows}`,
    "docs/g.txt": lines(3),
  };
  const { app } = await review(
    t,
    files,
    `sed -i 's/\\b10\\b/11/g' *.csv */*.csv c.json d.md; ${edit("*.txt */*.txt", 2, 15)}`,
  );
  const CURRENT =
    "[data-change=current], [role=row][aria-current=true], [role=treeitem][aria-selected=true], [data-current]";
  const isAt = async ([file, text]) => {
    await app.sees(file, `${FILE} h2`);
    await app.sees(text, `${FILE} :is(${CURRENT})`);
  };
  const stops = [
    ["a.txt", "1 of 2"], ["a.txt", "2 of 2"], ["b.csv", "A\n"], ["b.csv", "B\n"], ["c.json", "x"], ["c.json", "y"],
    ["d.md", "One"], ["d.md", "Two"], ["e.txt", "1 of 2"], ["e.txt", "2 of 2"],
  ]; // prettier-ignore
  await app.sees("g.txt", LIST);
  await pressOn(app, "line 2 edited");
  for (const [key, walk] of [
    ["j", stops.slice(1)],
    ["k", stops.toReversed().slice(1)],
  ]) {
    for (const stop of walk) {
      await app.press(key);
      await isAt(stop);
    }
  }
  await openFile(app, "g.txt");
  await pressOn(app, "line 2 edited", "k");
  await isAt(["f.csv", "r299"]);
});
