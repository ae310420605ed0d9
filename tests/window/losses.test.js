import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";
import { DIALOG, edit, FILE, lines, LIST, openFile, pressOn, REVIEW, review, TOASTS } from "./harness/review.js";

const LOST = "[aria-label='Lost in git']";
const NOTES = "[aria-label=Notes]";
const SESSION = "[aria-current=true]:has([data-tone])";
const TIMELINE = "[role=dialog][aria-label=Timeline]";

const sh = ({ cwd, env }, script) => execFileSync("/bin/sh", ["-ec", script], { cwd, env, encoding: "utf8" });
const INIT = `git config --global user.name test; git config --global user.email test@example.com
  git init -q -b main; git add .; git commit -qm 'First version'`;

/** Every file outside `.git`, with its mode and bytes. */
function walk(cwd) {
  const names = fs.readdirSync(cwd, { recursive: true }).filter((name) => !/^\.git(\/|$)/.test(name));
  return names.sort().map((name) => {
    const about = fs.statSync(path.join(cwd, name));
    return [name, about.mode, about.isFile() && fs.readFileSync(path.join(cwd, name), "latin1")];
  });
}

test("an agent does its worst to a repository with ignored data, and all of it is taken back", async (t) => {
  const app = await setUp(t);
  const cwd = app.folder("shop", {
    ".gitignore": "data/\n.env\n",
    ".env": "MODE=live\n",
    "data/orders.csv": "id,total\n1,18.50\n2,7.25\n",
    "data/customers.csv": "id,name\n1,Ada\n",
    "src/bill.py": lines(30),
    "notes.txt": lines(5),
  });
  const here = { cwd, env: app.env };
  sh(here, `${INIT}; echo mine >> src/bill.py; git commit -qam 'Round totals'; git branch idea`);
  sh(here, "echo staged >> notes.txt; git add notes.txt; echo unfinished >> notes.txt");
  const GIT =
    "git fsck --no-dangling; git symbolic-ref HEAD; git for-each-ref; git ls-files -s; git status -s; ls .git/hooks";
  const before = [walk(cwd), sh(here, GIT)];
  const turn = (script) => app.belay(["run", "--", app.script("agent", `set -e\n${script}`)], { cwd });

  await app.belay(["new", cwd, "--title", "Tidy the billing"]);
  await app.open(cwd);
  await app.find(REVIEW);
  await turn(`echo id,total > data/orders.csv; rm data/customers.csv
    git commit -qa --amend -m 'Tidy up'; git branch -qD idea
    printf '#!/bin/sh\\necho hooked\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
    mv src/bill.py src/invoice.py; ${edit("src/invoice.py", 12)}`);
  await app.sees("Turn 1 made work in git unreachable", LOST);
  await app.sees(
    /pre-commit[^]*Git runs this[^]*customers\.csv[^]*bill\.py → \s*invoice\.py[^]*1 file ignored by git/,
    LIST,
  );
  await app.sees("Something was lost", SESSION);
  await app.screenshots("worst-turn");

  await turn("rm -rf .git");
  await app.sees(/^D\s*\.git\/\s*Repository lost/, LIST);
  await openFile(app, ".git/");
  await app.sees("Repository deleted", FILE);
  await app.screenshots("lost-repository");
  await pressOn(app, "Repository deleted", "r");
  await app.seesNo("Repository lost", LIST);
  assert.match(sh(here, "git log -1 --format=%s"), /Tidy up/);

  await app.press("t");
  await app.sees(/Turn 1\s*Lost work in git[^]*main/, TIMELINE);
  await app.screenshots("git-timeline");
  await app.press("Escape");
  await app.click("Revert turn 1", LOST);
  await app.sees("All reviewed", REVIEW);
  assert.deepEqual([walk(cwd), sh(here, GIT)], before);
  await app.seesNo("Something was lost", SESSION);
  await app.screenshots("taken-back");
});

test("what cannot be restored leads the list, says why, and is named by a revert until that is read", async (t) => {
  const files = { ".gitignore": "*.bin\n", "a.txt": "a\n", "weights.bin": Buffer.alloc(2 << 20, 1) };
  const prepare = (here) => sh(here, `${INIT}; ../../programs/belay config protection.max_mb 1`);
  const { app, read } = await review(t, files, "echo b > a.txt; rm weights.bin", { prepare });
  await app.sees(/^D\s*weights\.bin\s*Cannot be restored[^]*a\.txt/, LIST);
  await pressOn(app, "cannot be restored", "r");
  await app.sees(/weights\.bin cannot be restored\..*no copy/, TOASTS);
  await app.screenshots("loss");

  await app.click("Revert all");
  await app.sees("weights.bin", DIALOG);
  await app.click("Revert");
  await app.sees("weights.bin", NOTES);
  assert.equal(read("a.txt"), "a\n");
  await app.find(`${TOASTS} [aria-label=Warning]`);
  await app.screenshots("left-behind");
  await app.click("Dismiss", TOASTS);
  await app.click("Got it", NOTES);
  await app.seesNo("Got it", REVIEW);
  await app.sees("Something was lost", SESSION);
  await openFile(app, "weights.bin");
  await pressOn(app, "cannot be restored", "a");
  await app.seesNo("Something was lost", SESSION);
});

test("lost commits are kept on a new branch once theirs has moved on, or let go by accepting", async (t) => {
  const script = "git commit -q --amend -m 'Rewritten'";
  const { app, cwd, turn } = await review(t, { "a.txt": "a\n" }, script, { prepare: (here) => sh(here, INIT) });
  const here = { cwd, env: app.env };
  await app.sees("Work in git is still lost", REVIEW);
  sh(here, "git commit -q --allow-empty -m 'Later work'");
  await app.click("Revert turn 1", LOST);
  await app.sees("Keep the lost commits", DIALOG);
  await app.screenshots("keep-commits");
  await app.click("Keep the lost commits on a new branch");
  await app.seesNo("unreachable", REVIEW);
  await app.sees("belay/recovered-main", NOTES);
  assert.match(sh(here, "git log --branches --format=%s"), /First version/);
  assert.equal(sh(here, "git log --format=%s"), "Later work\nRewritten\n");

  await turn("git commit -q --amend --allow-empty -m 'Again'");
  await app.click("Accept turn 2", LOST);
  await app.seesNo("Accept turn 2", REVIEW);
  assert.equal(sh(here, "git log --format=%s"), "Again\nRewritten\n");
  await app.press("Ctrl+Shift+R", "t");
  await app.sees(/Outside any turn[^]*Later work/, TIMELINE);
});

test("a name and its edits are decided apart, and a folder's name and mode are one change each", async (t) => {
  const files = { "a.txt": lines(30), "app/b.txt": lines(9), "app/c.txt": "c\n", "private/key": "k\n" };
  const script = `mv a.txt z.txt; ${edit("z.txt", 5, 25)}; mv app web; ${edit("web/b.txt", 2)}; chmod 777 private`;
  const { app, cwd, read } = await review(t, files, script, { prepare: (here) => sh(here, "chmod 700 private") });
  await openFile(app, "private/");
  await app.sees(/Permissions changed[^]*700[^]*777/, FILE);
  await pressOn(app, "Permissions changed", "r");
  await until(() => (fs.statSync(path.join(cwd, "private")).mode & 0o777) === 0o700, "the mode to be back");

  await app.sees(/Folder renamed[^]*app\/ → web\//, FILE);
  assert.doesNotMatch(await app.text(LIST), /c\.txt/);
  await app.seesNo("private", LIST);
  await pressOn(app, "Folder renamed", "r");
  await app.seesNo("web/", LIST);
  assert.equal(read("app/b.txt"), lines(9, 2));

  await openFile(app, "z.txt");
  await app.sees(/Renamed[^]*a\.txt → z\.txt[^]*line 5 edited[^]*1 of 3/, FILE);
  await app.screenshots("rename");
  await pressOn(app, "Renamed", "j", "r");
  await until(() => read("z.txt") === lines(30, 25), "the first edit to go");
  await app.sees("2 of 2", FILE);
  await app.press("h");
  await app.sees(/As Belay found it[^]*as a\.txt/, "[aria-label=Versions]");
  await app.screenshots("history-renamed");
  await app.press("Escape");
  await openFile(app, "z.txt");
  await pressOn(app, "Renamed", "r");
  await app.seesNo("z.txt", REVIEW);
  await app.sees(/a\.txt[^]*line 25 edited/, FILE);
  assert.equal(read("a.txt"), lines(30, 25));
});

test("a renamed table gets its name back from its view of cells, and keeps its edits", async (t) => {
  const table = (last) => `id,total\n1,10\n2,20\n3,${last}\n`;
  const { app, read } = await review(t, { "a.csv": table(30) }, "mv a.csv z.csv; sed -i s/30/31/ z.csv");
  await app.sees(/Renamed from a\.csv[^]*31/, FILE);
  await app.screenshots("renamed-table");
  await app.click("Revert the name");
  await app.seesNo("z.csv", LIST);
  assert.equal(read("a.csv"), table(31));
});

test("a file declared mine outlives its turn's revert, and a message's Undo undoes what it names", async (t) => {
  const files = { "a.txt": "a\n", "b.txt": "b\n", "thesis.txt": "draft\n" };
  const { app, cwd, read } = await review(t, files, "for name in *.txt; do echo changed > $name; done");
  await openFile(app, "thesis.txt");
  await pressOn(app, "draft", "m");
  await app.sees("1 file changed outside turns", LIST);
  await pressOn(app, "a.txt", "r");
  await app.sees("a.txt", TOASTS);
  await app.belay(["revert", "--turn", "1"], { cwd });
  await app.click("Undo", TOASTS);
  await until(() => read("a.txt") === "changed\n", "the named revert to be undone");
  assert.deepEqual([read("b.txt"), read("thesis.txt")], ["b\n", "changed\n"]);

  await app.click("Redo", TOASTS);
  await app.sees("Redone", TOASTS);
  await app.click("Undo", TOASTS);
  await app.sees("Undone", TOASTS);
  assert.deepEqual([read("a.txt"), read("b.txt")], ["changed\n", "b\n"]);

  await app.belay(["undo"], { cwd });
  await app.click("Redo", TOASTS);
  await app.sees("that cannot be redone", TOASTS);
  assert.deepEqual([read("a.txt"), read("b.txt")], ["changed\n", "changed\n"]);
});

test("removed files are read and put back with no session, and nothing is replaced", async (t) => {
  const files = { "old/a.txt": "first\n", "old/deep/b.txt": "second\n", "kept.txt": "kept\n" };
  const { app, cwd, read } = await review(t, files, "rm -r old; echo 'by the agent' > kept.txt");
  await app.belay(["revert", "kept.txt"], { cwd });
  await app.belay(["delete"], { cwd });
  await app.click("Recently removed files");
  await app.sees(/kept\.txt[^]*a\.txt[^]*b\.txt/, "[aria-label='Removed files']");
  await app.sees(/Its place is taken[^]*by the agent/, "[aria-label='Removed file']");
  await app.screenshots("removed");
  await app.focusIsIn("[aria-label='Removed files']");
  await app.press("s");
  await app.fill("[aria-label='New file']", "kept.txt\n");
  await app.sees("exists already");
  await app.fill("[aria-label='New file']", "saved/kept.txt\n");
  await app.sees("Saved as ~/project/saved/kept.txt", DIALOG);
  assert.deepEqual([read("kept.txt"), read("saved/kept.txt")], ["kept\n", "by the agent\n"]);

  await app.fill(`${DIALOG} input`, "old/");
  await app.seesNo("kept", "[aria-label='Removed files']");
  await app.click("Put back these 2 files");
  await app.sees("Put back 2 files", DIALOG);
  assert.deepEqual([read("old/a.txt"), read("old/deep/b.txt")], ["first\n", "second\n"]);
});

test("a folder that has moved is located, and its turn reverted there", async (t) => {
  const { app, cwd } = await review(t, { "a.txt": "mine\n" }, "echo agent > a.txt");
  await app.sees("agent", FILE);
  fs.renameSync(cwd, `${cwd}-moved`);
  await app.sees("Its folder is missing", SESSION);
  await app.screenshots("missing-folder");
  await app.click("Locate it…");
  await app.fill("[aria-label=Folder]", "~/nowhere\n");
  await app.sees("does not exist", DIALOG);
  await app.fill("[aria-label=Folder]", "~/project-moved\n");
  await app.seesNo("moved or deleted");
  await app.seesNo("Where is the folder");
  await pressOn(app, "agent", "r");
  await until(() => fs.readFileSync(`${cwd}-moved/a.txt`, "utf8") === "mine\n", "the revert");
});
