import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { connectAsAgent } from "./harness/mcp.js";
import { edit, FILE, lines, pressOn, review, TOASTS } from "./harness/review.js";

const CARD = "[aria-label=Suggestion]";
const SETTLED = `${CARD}[aria-busy=false]`;
const BOX = "[aria-label='Message the agent']";

async function withAgent(t, files = {}, script) {
  const project = await review(t, files, script);
  const agent = await connectAsAgent(t, project.app, project.cwd);
  await project.app.terminalShows("A scripted agent");
  const statuses = async () => (await project.app.json(["suggestions"], project)).map(({ status }) => status);
  return { ...project, agent, statuses };
}

test("a suggestion waits without taking the focus, and runs as the user edited it", async (t) => {
  const { app, cwd, agent, statuses } = await withAgent(t, { "prices.csv": "name,price\n" });
  assert.match(agent.client.getInstructions(), /check_for_updates before each message/);
  assert.equal((await agent.client.listTools()).tools.length, 11);
  await app.press("Ctrl+Shift+M");
  const id = await agent.suggest(String.raw`ls\r`, "Lists the <b>files</b>, so that I can find the prices.");
  await app.sees("claude suggests", SETTLED);
  await app.sees(/Safe[^]*<b>files<\/b>[^]*ls\s*Enter/, CARD);
  await app.focusIsIn(BOX);
  await app.screenshots("suggestion");

  await app.press("Ctrl+Shift+A");
  await app.focusIsIn(CARD);
  await app.click("Edit", CARD);
  await app.focusIsIn(`${CARD} textarea`);
  await app.type(" | tee listing");
  await app.screenshot("suggestion-edit");
  await app.press("Ctrl+Enter");
  await app.sees(/edited by you[^]*Caution/, SETTLED);
  assert.ok(!fs.existsSync(`${cwd}/listing`));
  await app.press("Ctrl+Enter");
  await app.terminalShows(/\$ ls \| tee listing\n[^]*prices\.csv/);
  await app.focusIsIn();
  assert.match(await agent.call("read_terminal"), /prices\.csv/);
  const approved = { id, status: "approved", input: "ls | tee listing\r", edited: true, risk: "caution" };
  assert.deepEqual(await agent.json("check_for_updates"), { cwd, suggestions: [approved] });

  // The card follows the shell, but a pager's key is no half-typed line.
  await agent.suggest("wc -l prices.csv", "Counts the rows.");
  await app.typeInTerminal("less prices.csv");
  await app.sees("half-typed line", CARD);
  await app.type("\n");
  await app.sees("running less", CARD);
  await app.screenshots("suggestion-warning");
  await app.type("q");
  await app.sees("Safe", CARD);
  await app.click("Type", CARD);
  await app.terminalShows(/\$ wc -l prices\.csv$/);
  assert.deepEqual(await statuses(), ["approved", "approved"]);
});

test("nothing is approved unseen, by a double click or, if dangerous, at the first asking", async (t) => {
  const { app, cwd, agent, statuses } = await withAgent(t);
  // The shell only records its keys, so nothing here is run.
  await app.belay(["start", "shell"], { cwd });
  await app.belay(["send", "stty raw -echo; cat > ~/keys; exit"], { cwd });
  const keys = () => fs.readFileSync(`${app.home}/keys`, "utf8");
  await until(() => fs.existsSync(`${app.home}/keys`));
  const disguised = "echo ok\u200b \u202etxt.exe\x1b[2K\tdone\r";
  const long = `echo start${"\n".repeat(60)}echo end`;
  for (const input of ["echo one\r", "echo two\r", "git reset --hard\r", disguised, long]) {
    await agent.suggest(input, "Puts the folder back as it was at the last commit.");
  }
  await app.sees(/1 of 5[^]*running cat/, SETTLED);

  // Each later card is pressed the moment that it is drawn.
  await app.browser.execute((css) => {
    const card = document.querySelector(css);
    const press = () => {
      if (!card.innerText.includes("echo two")) return;
      observer.disconnect();
      const run = card.querySelector("footer button:last-child");
      run.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
      run.click();
      window.pressedEarly = true;
    };
    const observer = new MutationObserver(press);
    observer.observe(card, { childList: true, subtree: true, characterData: true });
  }, CARD);
  await app.click("Run", CARD);
  await app.sees("echo two", SETTLED);
  assert.ok(await app.browser.execute(() => window.pressedEarly));
  assert.equal(keys(), "echo one\r");
  await app.click("Deny", CARD);

  await app.sees("Dangerous", SETTLED);
  await app.click("Run…", CARD);
  await app.sees("Run it anyway", SETTLED);
  await app.screenshots("suggestion-dangerous");
  await app.press("Enter");
  await app.sees("Run…", SETTLED);
  assert.equal(keys(), "echo one\r");
  await app.click("Run…", CARD);
  await app.click("Run it anyway", CARD);
  await until(() => keys() === "echo one\rgit reset --hard\r");

  await app.sees(/ok\s*U\+200B\s*U\+202E\s*txt\.exe\s*Esc\s*\[2K\s*Tab\s*done\s*Enter/, SETTLED);
  await app.resize(1100, 700);
  await app.screenshots("suggestion-unseen");
  await app.click("Deny", CARD);
  await app.sees("Scroll to the end", SETTLED);
  await app.find(`${CARD} footer button:last-child[aria-disabled=true]`);
  await app.press("Ctrl+Shift+A", "Tab", "End");
  await app.seesNo("Scroll to the end", CARD);
  assert.deepEqual(await statuses(), ["approved", "denied", "approved", "denied", "pending"]);
});

test("a file is shown without the focus moving, and only offered to a user who is reading", async (t) => {
  const files = { "a.txt": lines(9), "docs/plan.md": "# The plan\n", "docs/notes.md": "# The notes\n" };
  const { app, agent } = await withAgent(t, files, edit("a.txt", 3));
  await app.sees("line 3 edited", FILE);
  await app.press("Ctrl+Shift+M");
  await app.browser
    .action("pointer")
    .move({ origin: await app.find(BOX) })
    .perform();
  await agent.call("show_file", { path: "docs/plan.md" });
  await app.sees("The plan", FILE);
  await app.focusIsIn(BOX);

  await pressOn(app, "The plan");
  await agent.call("show_file", { path: "docs/notes.md" });
  await app.sees("docs/notes.md", TOASTS);
  await app.sees("The plan", FILE);
  await app.click("Open", TOASTS);
  await app.sees("The notes", FILE);
  assert.deepEqual(
    (await agent.json("list_changes")).changes.map(({ path }) => path),
    ["a.txt"],
  );
});
