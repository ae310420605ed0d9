import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";

const REVIEW = "[aria-label=Review]";
const SESSIONS = "nav[aria-label=Sessions]";
const lines = (...changed) =>
  Array.from({ length: 30 }, (_, at) => `line ${at + 1}${changed.includes(at + 1) ? " edited" : ""}\n`).join("");

test("an agent's work is run, reviewed, and still there after the window and the engine restart", async (t) => {
  const app = await setUp(t);
  const prices = "sku,name,price\nA1,Whisk,14\nA2,Kettle,98\n";
  const shop = app.folder("shop", {
    "app.txt": lines(),
    "prices.csv": prices,
    "old.txt": "retired\n",
    "notes.md": "# Notes\n",
  });
  const blog = app.folder("blog", { "post.md": "# Post\n" });
  const read = (name) => fs.readFileSync(path.join(shop, name), "utf8");
  const changed = async () => (await app.json(["changes"], { cwd: shop })).map((change) => change.path);
  app.agent(
    "claude",
    `for task; do :; done; echo "task: $task"
     sed -i 's/^line 2$/& edited/; s/^line 28$/& edited/' app.txt
     sed -i 's/Whisk,14/Whisk,15/' prices.csv
     mv notes.md readme.md
     rm old.txt
     while printf 'agent> ' && read -r line; do echo "heard $line"; done`,
  );

  await t.test("the first screen lists the agents", async () => {
    await app.open();
    await app.sees(/Claude Code\s+claude 9\.9\.9\s+Available/);
    await app.sees(/Codex[^\n]*\s+codex\s+Not installed/);
    await app.sees("1 agent found");
    await app.sees("Try the demo");
    await app.screenshots("start");
  });

  await t.test("a typed folder and a task start the agent in a terminal", async () => {
    await app.click("Open a folder");
    await app.fill("#new-folder", "~/shop");
    await app.click("Claude Code");
    await app.fill("#new-task", "Tidy the shop");
    await app.screenshot("new-session");
    await app.click("Start");
    await app.terminalShows("task: Tidy the shop\nagent>");
    await app.sees("~/shop", "footer:last-child:not(section *)");
  });

  await t.test("what it changes with sed, mv and rm appears", async () => {
    for (const name of ["app.txt", "prices.csv", "readme.md", "old.txt"]) await app.sees(name, REVIEW);
    await app.sees("Ready to review", SESSIONS);
    await app.screenshots("review");
  });

  await t.test("one change is accepted and another reverted", async () => {
    await (await app.find("[role=treeitem]:has([title*='app.txt'])")).click();
    await app.sees("line 2 edited", REVIEW);
    await app.find(`${REVIEW}[aria-busy=false]`);
    await app.press("Ctrl+Shift+R", "a", "r");
    await until(() => read("app.txt") === lines(2));
    await until(async () => !(await changed()).includes("app.txt"));
  });

  await t.test("a whole file is reverted, and that is undone", async () => {
    await (await app.find("[role=treeitem]:has([title*='prices.csv'])")).click();
    await app.sees("Whisk", "[aria-label='Open file']");
    await app.click("Revert file", "[aria-label='Open file']");
    await until(() => read("prices.csv") === prices);
    await app.click("Undo", "[aria-label=Notifications]");
    await until(() => read("prices.csv") === prices.replace("14", "15"));
    assert.deepEqual(await changed(), ["old.txt", "prices.csv", "readme.md"]);
  });

  await t.test("a second session has its own terminal and changes", async () => {
    await app.press("Ctrl+Shift+N");
    await app.fill("#new-folder", blog);
    await app.click("Any command");
    await app.fill("input[aria-label=Command]", "echo draft > draft.txt; echo drafting; cat");
    await app.fill("#new-task", "Write a post\n");
    await app.terminalShows("drafting");
    await app.sees("draft.txt", REVIEW);

    await app.click("Tidy the shop", SESSIONS);
    await app.terminalShows("task: Tidy the shop");
    await app.sees("prices.csv", REVIEW);
    await app.seesNo("draft.txt", REVIEW);
    await app.press("Ctrl+Shift+PageDown");
    await app.terminalShows("drafting");
    await app.press("Ctrl+Shift+PageUp");
    await app.terminalShows("task: Tidy the shop");
  });

  await t.test("closing the window ends nothing", async () => {
    await app.focusIsIn();
    await app.type("before\n");
    await app.terminalShows("heard before\nagent>");
    const screen = await app.terminalText();
    await app.close();
    await app.open();
    await app.terminalShows("agent>");
    assert.equal(await app.terminalText(), screen);
    await app.sees("prices.csv", REVIEW);
    await app.focusIsIn();
    await app.type("after\n");
    await app.terminalShows("heard after");
  });

  await t.test("sessions and changes outlast the engine", async () => {
    await app.close();
    await app.belay(["engine", "stop", "--force"]);
    await app.open();
    await app.sees(/Tidy the shop[^]*Write a post/, SESSIONS);
    for (const name of ["prices.csv", "readme.md", "old.txt"]) await app.sees(name, REVIEW);
    assert.equal(read("app.txt"), lines(2));
  });
});

test("the demo plays from the first screen", async (t) => {
  const app = await setUp(t);
  await app.open();
  await app.sees("No agents found");
  await app.click("Try the demo");
  await app.terminalShows(/Scripted demo agent[^]*Your turn/);
  await app.sees("quote.py", REVIEW);
  await app.screenshots("demo");
  await app.resize(1100, 700);
  await until(async () => (await app.terminal((xterm) => xterm.element.offsetWidth)) < 700);
  assert.ok((await app.terminal((xterm) => xterm.cols)) >= 80);
  await app.screenshots("demo-small");
});
