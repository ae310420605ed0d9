import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";

const DIALOG = "[role=dialog]";
const VERSIONS = "[aria-label=Versions]";
const VERSION = "[aria-label=Version]";
const CARD = "[aria-label=Protection]";
const REVIEW = "[aria-label=Review]";

function project(app, files, name = "project") {
  const cwd = app.folder(name, files);
  if (files[".gitignore"]) execFileSync("git", ["init", "--quiet"], { cwd, env: app.env });
  return {
    cwd,
    turn: (script) => app.belay(["run", "--", "sh", "-ec", script], { cwd }),
    read: (file) => fs.readFileSync(path.resolve(cwd, file), "latin1"),
  };
}

async function openHistory(app, file) {
  await app.find(REVIEW);
  await app.command("Find a file’s history");
  await app.fill(`${DIALOG} input`, `${file}\n`);
  await app.focusIsIn(VERSIONS);
}

/** Waits for the comparison to draw just these removed and added lines. */
function compares(app, removed, added) {
  const read = (kind) => [...document.querySelectorAll(`[role=dialog] [data-line=${kind}]`)].map((l) => l.textContent);
  const lines = async () => [await app.browser.execute(read, "removed"), await app.browser.execute(read, "added")];
  const expected = JSON.stringify([removed, added]);
  return until(async () => JSON.stringify(await lines()) === expected, `the lines ${expected}`);
}

test("any two versions of a file are compared, and one is saved without replacing anything", async (t) => {
  const app = await setUp(t);
  const { cwd, turn, read } = project(app, { "src/a.txt": "top\nfirst\r\n" });
  await app.belay(["new", cwd]);
  await turn("printf 'top\\nsecond\\n' > src/a.txt");
  fs.writeFileSync(path.join(cwd, "src/a.txt"), "top\nthird\n");
  await turn("printf 'top\\nfourth\\n' > src/a.txt");
  await app.open(cwd);
  await app.sees("fourth", "[aria-label='Open file']");
  await app.command("History of this file");
  await app.focusIsIn(VERSIONS);
  await app.sees(/Turn 2[^]*11 bytes[^]*Now[^]*Outside any turn[^]*Turn 1[^]*As Belay found it/, VERSIONS);
  await compares(app, ["third"], ["fourth"]);

  // The review's keys must not reach it from here.
  await app.press("r", "j");
  await compares(app, ["second"], ["third"]);
  await app.press("c", "End");
  await app.sees("Version 1 → 3", VERSION);
  await compares(app, ["first"], ["third"]);

  await app.press("s");
  const field = await app.find("[aria-label='New file']");
  assert.equal(await field.getValue(), "src/a.v1.txt");
  await app.fill("[aria-label='New file']", "src/a.txt\n");
  await app.sees("exists already");
  await app.checkAccess("versions");
  assert.equal(read("src/a.txt"), "top\nfourth\n");
  await app.fill("[aria-label='New file']", "~/copy.txt\n");
  await app.sees("Saved version 1 as ~/copy.txt", VERSION);
  assert.equal(read("../copy.txt"), "top\nfirst\r\n");
  await app.focusIsIn(VERSIONS);
});

test("a deleted file that no list shows is found by its path and brought back", async (t) => {
  const app = await setUp(t);
  const { cwd, turn, read } = project(app, { "old/logo.bin": Buffer.from([0, 255, 1]), "a.txt": "a\n" });
  await app.belay(["new", cwd]);
  await turn("rm -r old");
  await app.belay(["accept", "--all"], { cwd });
  await app.open(cwd);
  await app.find(REVIEW);
  await app.command("Find a file’s history");
  await app.fill(`${DIALOG} input`, "logo.bin\n");
  await app.sees("Belay has no version of logo.bin.", DIALOG);
  await app.checkAccess("find a history");
  await app.fill(`${DIALOG} input`, `${cwd}/old/logo.bin\n`);
  await app.sees(/Turn 1[^]*Deleted[^]*As Belay found it/, VERSIONS);
  await app.sees("Binary file", VERSION);

  await app.click("Save version 1 as…");
  await app.focusIsIn("[aria-label='New file']");
  await app.press("Enter");
  await app.sees("Saved version 1", VERSION);
  assert.equal(read("old/logo.bin"), "\x00\xff\x01");
});

/** Each ignored file is over the budget of 1 MiB that these tests set. */
const ROWS = "1\n".repeat(1 << 20);
const WITH_DATA = { ".gitignore": "data/\nscratch/\n", "data/rows.csv": ROWS, "scratch/x": ROWS.slice(1 << 19) };

test("a new session's agent waits until the user has seen what is not protected", async (t) => {
  const app = await setUp(t);
  await app.belay(["config", "protection.max_mb", "1"]);
  const { cwd, read } = project(app, WITH_DATA);
  await app.open(cwd);
  await app.click("Any command");
  await app.fill("[aria-label=Command]", "rm data/rows.csv\n");
  await app.sees(/cannot be restored[^]*data\/[^]*2\.0 MiB[^]*scratch\//, DIALOG);
  await app.checkAccess("what is not protected");
  await app.click("Back");
  await until(async () => (await app.json(["sessions"])).length === 0, "the session to be dropped");

  await app.click("Start");
  await app.click("Protect data/");
  await app.find("[aria-label='Protected data/']");
  assert.deepEqual(await app.json(["terminals"], { cwd }), []);
  await app.click("Start anyway");
  await app.sees("rows.csv", "[aria-label='Changed files']");
  assert.equal(fs.existsSync(path.join(cwd, "data/rows.csv")), false);
  await app.belay(["revert", "--all"], { cwd });
  assert.ok(read("data/rows.csv") === ROWS);
});

test("the card stays dismissed for its folder, and the status bar still opens its list", async (t) => {
  const app = await setUp(t);
  await app.belay(["config", "protection.max_mb", "1"]);
  const { cwd, turn, read } = project(app, WITH_DATA);
  const other = project(app, { ...WITH_DATA, ".gitignore": "scratch/\n" }, "other");
  await app.belay(["new", other.cwd, "--title", "Elsewhere"]);
  await app.belay(["new", cwd]);
  await app.open(cwd);
  await app.sees(/cannot be restored[^]*data\//, CARD);
  await app.checkAccess("protection card");
  await app.click("Dismiss", CARD);
  await app.seesNo("cannot be restored");
  await until(() => read(path.join(app.env.BELAY_HOME, "window.json")).includes("project/data/"), "it to be noted");

  await app.close();
  await app.open(cwd);
  await app.click("1 file protected");
  await app.sees(/data\/[^]*scratch\//, DIALOG);
  assert.equal(await app.text(CARD), "");
  await app.click("Protect data/");
  await app.sees("2 files protected", DIALOG);
  await app.press("Escape");
  await turn("echo lost > data/rows.csv");
  await app.belay(["revert", "--all"], { cwd });
  assert.ok(read("data/rows.csv") === ROWS);

  await app.command("Elsewhere");
  await app.sees("scratch/", CARD);
});

test("a lower limit warns, and cleaning up then expires versions and frees their space", async (t) => {
  const app = await setUp(t);
  const { cwd, turn } = project(app, { "a.txt": "kept\n" });
  await app.belay(["new", cwd]);
  await turn("head -c 3000000 /dev/urandom > a.txt");
  await turn("echo kept > a.txt");
  await app.open(cwd);
  await app.click("Storage");
  await app.sees(/project[^]*2\.9 MiB/, "[aria-label='Use per folder']");

  await app.fill("[name='history.max_mb']", "1.5\n");
  await app.sees("Give whole numbers", DIALOG);
  await app.fill("[name='history.max_mb']", "0\n");
  await app.sees("history.max_mb", `${DIALOG} [role=alert]`);
  await app.fill("[name='history.max_mb']", "1");
  await app.sees("expire for good", DIALOG);
  await app.checkAccess("storage");
  assert.equal(await app.json(["config", "history.max_mb"]), 5120);
  await app.click("Save");
  await app.sees("Saved.", DIALOG);
  assert.equal(await app.json(["config", "history.max_mb"]), 1);

  await app.click("Clean up now");
  await app.sees(/Freed [\d.]+ MiB/, DIALOG);
  await app.seesNo("MiB", "[aria-label='Use per folder']");
  await app.click("Run the checks");
  await app.sees(/encrypted and whole[^]*not in a keychain/, "[aria-label=Checks]");

  await app.press("Escape");
  await openHistory(app, "a.txt");
  await app.sees("Expired", VERSIONS);
  await app.press("j");
  await app.sees("This version has expired", VERSION);
});

test("storing something huge shows its progress and can be cancelled, and the budget is a setting", async (t) => {
  const app = await setUp(t);
  const { cwd } = project(app, { ".gitignore": "*.img\nnode_modules/\n", "disk.img": "", "node_modules/x.js": "x" });
  // It takes no room, and longer to read than this test may run.
  fs.truncateSync(path.join(cwd, "disk.img"), 2 ** 40);
  await app.belay(["new", cwd]);
  await app.open(cwd);
  await app.click("1 file protected");
  await app.sees(/disk\.img\s*Over the budget[^]*node_modules\/\s*Can be made again/, DIALOG);
  await app.click("Protect disk.img");
  await app.sees(/Storing [\d.]+ [MG]iB of 1\.0 TiB/, DIALOG);
  await app.screenshots("storing");
  await app.click("Cancel storing");
  await app.seesNo("Storing", DIALOG);
  await app.find(`${DIALOG} [aria-label='Protect disk.img']`);
  assert.equal((await app.json(["protect"], { cwd }))[0].path, "disk.img");

  await app.press("Escape", "Ctrl+,");
  await app.click("Protection");
  await app.fill("[id='protection.max_files']", "500\n");
  await until(async () => (await app.json(["config", "protection.max_files"])) === 500, "the setting");
  await app.screenshots("protection-settings");
});
