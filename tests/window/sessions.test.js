import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";

const SESSIONS = "nav[aria-label=Sessions]";

test("a session is renamed, paused, completed, reopened and deleted, and its files stay", async (t) => {
  const app = await setUp(t);
  const cwd = app.folder("shop", { "a.txt": "a\n" });
  const status = async () => (await app.json(["sessions"]))[0]?.status;
  await app.belay(["new", cwd, "--title", "First"]);
  await app.belay(["start", "--", "sh", "-c", "echo b > b.txt; echo running; cat"], { cwd });
  await app.open(cwd);
  await app.terminalShows("running");

  await app.click("Session actions");
  await app.click("Rename");
  await app.fill("input[aria-label=Title]", "<b>Second</b>\n");
  await app.sees("<b>Second</b>", SESSIONS);

  await app.command("pause the session");
  await app.sees("This ends", "[role=dialog]");
  await app.checkAccess("confirmation");
  await app.click("Pause");
  await app.sees("Paused", SESSIONS);
  assert.equal(await status(), "paused");

  await app.command("complete the session");
  await app.sees("Completed · 1", SESSIONS);
  await app.click("Session actions");
  await app.click("Reopen");
  await until(async () => (await status()) === "active");

  await app.command("delete the session");
  await app.click("Delete");
  await app.sees("Recent folders");
  assert.deepEqual(await app.json(["sessions"]), []);
  assert.deepEqual(fs.readdirSync(cwd), ["a.txt", "b.txt"]);
});

test("a folder with no session opens the form with that folder in it", async (t) => {
  const app = await setUp(t);
  await app.open(app.folder("new one"));
  assert.equal(await (await app.find("#new-folder")).getValue(), "~/new one");
  await app.click("Shell");
  await app.click("Start");
  await app.terminalShows("new one $");
});

test("an agent of the user's own is added from the first screen", async (t) => {
  const app = await setUp(t);
  app.agent("helper", "cat", "1.2.3");
  await app.open();
  await app.click("Add an agent");
  await app.type("no-such-agent\n");
  await app.sees("no-such-agent", "[role=dialog] [role=alert]");
  await app.checkAccess("add an agent");
  await app.fill("input[aria-label=Command]", "helper\n");
  await app.sees(/helper 1\.2\.3\s+Yours\s+Available/);
});

test("columns fold, fill the window and keep their width across a restart", async (t) => {
  const app = await setUp(t);
  const cwd = app.folder("shop");
  const width = (selector) => app.browser.execute((css) => document.querySelector(css)?.offsetWidth ?? 0, selector);
  await app.belay(["new", cwd]);
  await app.belay(["start", "shell"], { cwd });
  await app.open(cwd);
  await app.terminalShows("shop $");

  await app.press("Ctrl+Shift+X");
  await until(async () => (await width("[aria-label=Review]")) > 1550);
  await app.press("Ctrl+Shift+J");
  await app.type("echo $((40 + 2))\n");
  await app.terminalShows(/^42$/m);

  const before = await width("main");
  await (await app.find("[aria-label='Width of the terminals']")).dragAndDrop({ x: 120, y: 0 });
  await until(async () => Math.abs((await width("main")) - before - 120) <= 1);
  await app.press("Ctrl+Shift+B");
  await until(async () => (await width(SESSIONS)) < 50);
  const after = await width("main");
  await until(() => fs.readFileSync(`${app.env.BELAY_HOME}/window.json`, "utf8").includes('"sessionsOpen":false'));

  await app.close();
  await app.open();
  await app.terminalShows("42");
  assert.equal(await width("main"), after);
});

test("keys follow a switch of session, and never reach the review that was left", async (t) => {
  const app = await setUp(t);
  const [one, two] = ["one", "two"].map((name) => app.folder(name, { "a.txt": "before\n" }));
  for (const cwd of [one, two]) {
    await app.belay(["new", cwd]);
    await app.belay(["run", "--", "sh", "-c", 'echo "after in $(basename "$PWD")" > a.txt'], { cwd });
  }
  await app.open(one);
  await app.sees("after in one", "[aria-label=Review]");
  await app.press("Ctrl+Shift+R", "Ctrl+Shift+PageDown");
  await app.sees("after in two", "[aria-label=Review]");
  await app.focusIsIn("#review[aria-busy=false]:not([data-behind] *)");

  await app.press("Shift+Tab");
  assert.equal(await app.browser.execute(() => document.activeElement.closest("[data-behind]")), null);
  await app.press("Ctrl+Shift+R", "r");
  await until(() => fs.readFileSync(`${two}/a.txt`, "utf8") === "before\n");
  assert.equal(fs.readFileSync(`${one}/a.txt`, "utf8"), "after in one\n");

  await app.press("Ctrl+Shift+PageUp");
  await app.click("Revert file");
  await until(() => fs.readFileSync(`${one}/a.txt`, "utf8") === "before\n");
});
