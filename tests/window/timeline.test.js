import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Key } from "webdriverio";
import { until } from "./harness/index.js";
import { DIALOG, edit, FILE, lines, LIST, openFile, pressOn, review, REVIEW, TOASTS } from "./harness/review.js";

const TIMELINE = "[role=dialog][aria-label=Timeline]";
const HEADING = "[aria-label='From the timeline']";

async function openTurn(app, number) {
  await app.press("Ctrl+Shift+R", "t");
  await app.sees(`Turn ${number}`, TIMELINE);
  await app.click(`Turn ${number}`, TIMELINE);
  await app.sees(`Turn ${number}`, HEADING);
}

/** Picks a side of each clash in turn: 0 keeps what is there, and 1 takes what is wanted. */
async function choose(app, ...sides) {
  await app.find(`${DIALOG} [role=radiogroup]`);
  const radios = await app.browser.$$(`${DIALOG} [type=radio]`);
  for (const [clash, side] of sides.entries()) await radios[2 * clash + side].click();
}

/** Presses the mouse in the gutter of one line, and lets go in that of another. */
async function dragLines(app, from, to = from) {
  const moveTo = async (text) => {
    const at = await until(() =>
      app.browser.execute((text) => {
        const code = [...document.querySelectorAll("[data-chosen] code")].find((code) => code.textContent === text);
        const box = code?.previousElementSibling.getBoundingClientRect();
        return box && { x: Math.round(box.x + 10), y: Math.round(box.y + 10) };
      }, text),
    );
    return { type: "pointerMove", ...at };
  };
  const [down, up] = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
  const actions = [await moveTo(from), down, await moveTo(to), up];
  await app.browser.performActions([{ type: "pointer", id: "mouse", parameters: { pointerType: "mouse" }, actions }]);
}

test("an old turn is read, reverted without later work, and undone and redone", async (t) => {
  const { app, cwd, read, write, turn } = await review(t, { "a.txt": lines(40) }, `${edit("a.txt", 2)}; echo 1 > b.md`);
  write("a.txt", lines(40, 2, 30));
  await turn(edit("a.txt", 15));
  await app.sees("line 15 edited", FILE);

  await app.click("Turn 1", FILE);
  await app.sees("Turn 1", HEADING);
  await app.sees("line 2 edited", FILE);
  assert.doesNotMatch(await app.text(FILE), /line 15 edited/);
  await app.press("]");
  await app.sees("Edits outside any turn", HEADING);
  await app.sees("line 30 edited", FILE);
  await app.press("[");
  await app.click("Revert turn");
  await app.sees("Reverted turn 1", TOASTS);
  await app.sees("Reverted", HEADING);
  await app.checkAccess("a reverted turn");
  assert.equal(read("a.txt"), lines(40, 15, 30));
  assert.deepEqual(fs.readdirSync(cwd), ["a.txt"]);

  await app.click("Undo", TOASTS);
  await app.sees("Undone: Reverted turn 1", TOASTS);
  assert.deepEqual([read("a.txt"), read("b.md")], [lines(40, 2, 15, 30), "1\n"]);
  await app.press("t");
  await app.sees(/Reverted turn 1\s+Undone[^]*Turn 2[^]*outside any turn[^]*Turn 1/, TIMELINE);
  await app.press("Escape");
  await app.find(`${REVIEW} [aria-label^=Redo]:enabled`);
  await app.press("Shift+U");
  await app.sees("Redone: Reverted turn 1", TOASTS);
  assert.equal(read("a.txt"), lines(40, 15, 30));

  await openTurn(app, 2);
  await app.click("Accept turn");
  await app.sees("Accepted turn 2", TOASTS);
  await app.press("Escape");
  await app.sees("1 file changed outside turns", LIST);
});

test("a restore lists whose work it takes, spares the user's unless asked, and never acts on an old list", async (t) => {
  const { app, cwd, read, write, turn } = await review(t, { "a.txt": lines(9), "mine.txt": "1\n" }, edit("a.txt", 1));
  await turn(`${edit("a.txt", 9)}; echo new > new.txt`);
  write("mine.txt", "2\n");
  await openTurn(app, 1);
  await app.click("Restore to after this turn");
  await app.sees(
    /Written[^]*a\.txt\s+Turn 2[^]*Deleted[^]*new\.txt[^]*Left as they are[^]*mine\.txt\s+Outside/,
    DIALOG,
  );
  await turn("echo late > late.txt");
  await app.click("Restore 2 files");
  await app.sees(/nothing was written[^]*late\.txt/, DIALOG);
  await app.checkAccess("restore");
  assert.equal(read("a.txt"), lines(9, 1, 9));

  await app.click("Restore 3 files");
  await app.sees("Restored to after turn 1. mine.txt was left as it is.", TOASTS);
  assert.deepEqual(fs.readdirSync(cwd).sort().map(read), [lines(9, 1), "2\n"]);

  await app.command("Restore to before turn 1");
  await app.click("Also restore 1 file");
  await app.click("Restore 2 files");
  await app.sees("Restored to before turn 1", TOASTS);
  assert.deepEqual(["a.txt", "mine.txt"].map(read), [lines(9), "1\n"]);
  await app.click("Undo", TOASTS);
  await until(() => read("mine.txt") === "2\n");
});

test("a conflict is settled clash by clash, or by going on without its file", async (t) => {
  const files = { "a.txt": lines(20), "b.txt": lines(3), "c.txt": lines(3) };
  const { app, read, turn } = await review(t, files, `${edit("a.txt", 2, 12)}; ${edit("b.txt c.txt", 1)}`);
  await turn("sed -i 's/edited/edited twice/' a.txt b.txt");
  const all = () => Object.keys(files).map(read);
  const before = all();
  await openTurn(app, 1);
  await app.click("Revert turn");
  await app.sees(
    /Now in your folder[^]*line 2 edited twice[^]*After the revert\s+Loses 1 later line\s+line 2\n/,
    DIALOG,
  );
  await app.checkAccess("clashes");
  await app.click("Cancel");
  assert.deepEqual(all(), before);

  await app.click("Revert turn");
  await app.click("Go on without these files");
  await app.sees("Reverted part of turn 1. 2 files were left as they are.", TOASTS);
  assert.deepEqual(all(), [before[0], before[1], lines(3)]);
  await app.sees("Partly reverted", HEADING);
  await app.click("Undo", TOASTS);
  await app.sees("Undone", TOASTS);

  await app.click("Revert turn");
  await choose(app, 1, 0);
  await app.click("Go on without 1 undecided file");
  await app.sees("b.txt was left as it is", TOASTS);
  assert.deepEqual(all(), [lines(20, 12).replace("edited", "edited twice"), before[1], lines(3)]);

  await app.click("Revert turn");
  await choose(app, 1);
  await app.click("Apply choices");
  await until(() => read("b.txt") === lines(3));
});

test("a clash colours only the lines that differ, and marks the later ones that would be lost", async (t) => {
  const script = String.raw`sed -i 's/^line 2$/first\nsecond\nthird/; /^line 3$/d' a.txt`;
  const { app, write } = await review(t, { "a.txt": lines(5) }, script);
  write("a.txt", "line 1\nfirst\nmy own line\nline 3\nthird\nline 4\nline 5\n");
  await openTurn(app, 1);
  await app.click("Revert turn");
  await app.sees("Loses 1 later line", DIALOG);
  const rows = await app.browser.execute(() =>
    [...document.querySelectorAll("[role=dialog] [data-line]")].map((row) => `${row.dataset.line} ${row.textContent}`),
  );
  const now = ["removed first", "removed my own lineLater edit", "unchanged line 3", "removed third"];
  assert.deepEqual(rows, [...now, "added line 2", "unchanged line 3"]);
  await app.screenshots("clash-later");
});

test("an undo that meets a later edit shows both sides", async (t) => {
  const { app, read, write } = await review(t, { "a.txt": lines(20) }, edit("a.txt", 2, 12));
  await pressOn(app, "line 2 edited", "Shift+R");
  await app.sees("Reverted", TOASTS);
  write("a.txt", lines(20).replace(/line (2|12)\n/g, "mine $1\n"));
  await app.press("u");
  await app.sees(/mine 2[^]*After the undo[^]*line 2 edited/, DIALOG);
  await app.click("Replace all");
  await app.click("Apply choices");
  await app.sees("Undone", TOASTS);
  assert.equal(read("a.txt"), lines(20, 2, 12));
});

test("chosen lines are decided by mouse and keyboard, in changed, added and deleted files", async (t) => {
  const script = `${edit("a.txt", 2, 3, 4)}; printf 'one\\ntwo\\nthree\\nfour\\n' > b.txt; rm c.txt d; mkdir d; seq 2 > d/e.txt`;
  const { app, cwd, read } = await review(t, { "a.txt": lines(5), "c.txt": "x\ny\nz\n", d: "file\n" }, script);
  await app.click("Split");
  await dragLines(app, "line 3", "line 3 edited");
  await app.checkAccess("chosen lines");
  await app.click("Revert 2 lines");
  await app.sees("Reverted 2 lines in a.txt", TOASTS);
  assert.equal(read("a.txt"), lines(5, 2, 4));
  await app.seesNo("line 3 edited", FILE);
  await app.seesNo("Updated", FILE);

  await openFile(app, "b.txt");
  await dragLines(app, "two");
  const shift = (type) =>
    app.browser.performActions([{ type: "key", id: "keyboard", actions: [{ type, value: Key.Shift }] }]);
  await shift("keyDown");
  await dragLines(app, "four");
  await shift("keyUp");
  await app.sees("Accept 3 lines", FILE);
  await dragLines(app, "three");
  await app.click("Accept 2 lines");
  await app.sees("Accepted 2 lines in b.txt", TOASTS);
  assert.match(await app.belay(["diff", "b.txt"], { cwd }), /\n\+one\n two\n\+three\n four\n/);

  await openFile(app, "c.txt");
  await pressOn(app, "Deleted file", "l", "r");
  await app.sees("No line is chosen", TOASTS);
  await app.press("ArrowDown", "Shift+ArrowDown", "r");
  await app.sees("Reverted 2 lines in c.txt", TOASTS);
  assert.equal(read("c.txt"), "y\nz\n");

  await openFile(app, "e.txt");
  await dragLines(app, "1");
  await app.click("Revert 1 line");
  await app.sees("can only be decided whole", TOASTS);
});

test("a folder is decided from a file's row", async (t) => {
  const script = "mkdir -p src/deep srcs; for f in src/a src/deep/b src/deep/c srcs/d; do echo $f > $f.txt; done";
  const { app, cwd, changed } = await review(t, {}, script);
  await openFile(app, "b.txt");
  await app.click("File and folder", "[role=treeitem][aria-selected=true]");
  await app.click("Revert src/deep/");
  await app.click("Revert", DIALOG);
  await app.sees("Reverted", TOASTS);
  assert.deepEqual(fs.readdirSync(path.join(cwd, "src")), ["a.txt"]);

  await openFile(app, "a.txt");
  await app.command("Accept this folder");
  await app.sees("Accepted", TOASTS);
  assert.deepEqual(await changed(), ["srcs/d.txt"]);
});

test("what git changed and what the user committed each fold into a row", async (t) => {
  const commit = "git -c user.name=test -c user.email=test@example.com commit -qm step";
  const shell = (script, options) => execFileSync("sh", ["-ec", script], options);
  const history = `git init -qb main; git add .; ${commit}; git checkout -qb other; echo 1 > x.txt; echo 2 > y.txt
    git add .; ${commit}; git checkout -q main`;
  const { app, cwd, turn, changed } = await review(
    t,
    { "a.txt": lines(3), "b.txt": lines(3) },
    "git checkout -q other",
    {
      prepare: (options) => shell(history, options),
    },
  );
  await app.sees("2 files changed by git", LIST);
  await app.sees("Only git’s changes are left", REVIEW);
  await app.seesNo("x.txt", LIST);

  await turn(`${edit("a.txt", 1)}; ${commit} a.txt; ${edit("b.txt", 1)}`);
  await app.sees(/a\.txt\s+Committed by the agent/, LIST);
  await app.sees("To review 4", REVIEW);
  shell(`${commit} b.txt`, { cwd, env: app.env });
  await app.sees("Committed: 1 file", LIST);
  await app.sees("To review 3", REVIEW);

  await app.click("Accept", LIST);
  await app.seesNo("Committed: 1 file", LIST);
  assert.deepEqual(await changed(), ["a.txt", "x.txt", "y.txt"]);
  await app.click("2 files changed by git");
  await app.click("Accept these");
  await until(async () => (await changed()).join() === "a.txt");
});

test("a completed session's turns are found by their prompt, and only read", async (t) => {
  const { app, cwd, turn } = await review(t, { "a.txt": lines(9) }, edit("a.txt", 1));
  await turn("echo needle > b.txt");
  await turn(edit("a.txt", 9));
  await app.belay(["complete"], { cwd });
  await app.click("Read its turns");
  await app.sees("Turn 3", TIMELINE);
  await app.type("needle\n");
  await app.sees("Turn 2", HEADING);
  await app.sees(/b\.txt[^]*needle/, FILE);
  assert.doesNotMatch(await app.text(REVIEW), /Revert|Accept|Restore/);
});

test("an expired turn says so, and a folder that has gone is noticed until it is back", async (t) => {
  const { app, cwd } = await review(t, { "a.txt": lines(3) }, edit("a.txt", 1));
  await app.belay(["accept", "a.txt"], { cwd });
  await app.belay(["config", "history.days", "0"]);
  await app.belay(["gc"]);
  await openTurn(app, 1);
  await app.sees("This has expired", REVIEW);
  await app.click("Back");

  fs.renameSync(cwd, `${cwd}-away`);
  await app.click("Refresh");
  await app.sees("has been moved or deleted", REVIEW);
  fs.renameSync(`${cwd}-away`, cwd);
  await app.click("Refresh", `${REVIEW} footer`);
  await app.seesNo("has been moved or deleted", REVIEW);
});

test("another session's change is shown but not offered, and the list keeps the height it is given", async (t) => {
  const { app, cwd, read } = await review(t, { "a.txt": lines(20) }, edit("a.txt", 2));
  await app.sees("line 2 edited", FILE);
  const { id } = await app.json(["new", cwd, "--title", "Second"]);
  await app.belay(["run", "--session", id, "--", "sh", "-c", edit("a.txt", 12)], { cwd });
  await app.sees(/Another session[^]*Review it in that session/, FILE);
  await app.click("Refresh");

  await app.click("Show terminal");
  await app.find(`${REVIEW} [role=separator]`);
  const fileTop = () => app.browser.execute((css) => document.querySelector(css).getBoundingClientRect().top, FILE);
  const top = await fileTop();
  await app.browser.execute((css) => document.querySelector(`${css} [role=separator]`).focus(), REVIEW);
  await app.press("ArrowDown");
  await until(async () => (await fileTop()) === top + 26);

  await app.click("Revert file");
  await app.sees("Reverted 1 change", TOASTS);
  assert.equal(read("a.txt"), lines(20, 12));
});
