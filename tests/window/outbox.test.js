import assert from "node:assert/strict";
import { test } from "node:test";
import { startGiver } from "./harness/giver.js";
import { until } from "./harness/index.js";
import { withAgent } from "./harness/recorder.js";
import { DIALOG, edit, FILE, lines, pressOn, review } from "./harness/review.js";

const BOX = "[aria-label='Message the agent']";
const QUEUE = "[aria-label='Queued messages']";

const boxText = async (app) => (await app.find(BOX)).getValue();

test("messages queue behind a question, outlive the window and the agent, and go as edited", async (t) => {
  const { app, cwd, received, says, is } = await withAgent(t, { "src/money.rs": "", "docs/money notes.md": "" });
  await is("blocked", "needs-you");
  await app.press("Ctrl+Shift+M");
  await app.type("Fix @mon");
  await app.sees("docs/money notes.md", "[role=listbox][aria-label=Files]");
  await app.screenshots("outbox-completion");
  await app.type("\n");
  await until(async () => (await boxText(app)) === "Fix @src/money.rs ");
  await app.type("now\nplease");
  await app.press("Ctrl+Enter");
  await app.sees("Waits until you have answered", QUEUE);
  await app.press("ArrowUp");
  await until(async () => (await boxText(app)) === "Fix @src/money.rs now\nplease");
  await app.press("ArrowDown");
  await app.type("Then test it");
  await app.press("Ctrl+Enter");
  await app.sees("Then test it", QUEUE);
  await app.type("half a thought");

  await app.click("Edit the message", QUEUE);
  await app.focusIsIn("[aria-label='Queued message']");
  await app.type(" do");
  await app.screenshots("outbox-queue");
  await app.press("Ctrl+Enter");
  await app.sees("please do", QUEUE);
  await app.close();
  assert.equal(received(), "");
  says("idle");
  await until(() => received().endsWith("\r"));
  assert.equal(received(), "<Fix @src/money.rs now\nplease do>\r");

  await app.belay(["stop"], { cwd });
  await app.open(cwd);
  await app.sees("Not sent: its agent stopped first", QUEUE);
  await app.click("Start again");
  await until(() => received() === "");
  await is("idle");
  await until(async () => (await boxText(app)) === "half a thought");
  await app.screenshots("outbox-held");
  assert.equal(received(), "");
  await app.click("Send to agent", QUEUE);
  await until(() => received() === "<Then test it>\r");
});

test("a comment follows its line, and goes to the agent with what was reverted", async (t) => {
  const files = { "a.txt": lines(30), "b.txt": lines(3) };
  const { app, cwd, turn, received, is } = await withAgent(t, files, `${edit("a.txt", 10)}; ${edit("b.txt", 2)}`);
  await is("idle");
  await pressOn(app, "line 10 edited", "c");
  await app.focusIsIn(`${FILE} [aria-label=Comment]`);
  await app.type("Why was this edited?");
  await app.screenshots("outbox-comment");
  await app.press("Escape");
  await pressOn(app, "line 10 edited", "c");
  await app.focusIsIn("[aria-label=Comment]");
  await app.press("Ctrl+Enter");
  await app.sees("Why was this edited?", FILE);

  await turn("sed -i '1i a new first line' a.txt");
  await app.belay(["revert", "b.txt"], { cwd });
  await app.sees("1 revert");
  await app.screenshots("outbox-comments");
  await app.click("1 comment");
  await app.sees("a.txt, line 11", DIALOG);
  await app.sees("- line 2 edited", DIALOG);
  await app.screenshots("outbox-waiting");
  await app.press("Escape");
  await app.seesNo("With your next message");

  await app.typeInTerminal("See:");
  await app.press("Ctrl+Shift+K");
  await app.sees("Press Enter in the terminal", QUEUE);
  await until(() => received().endsWith("+ line 2>"));
  assert.match(
    received(),
    /^See:<\n\nMy review comments:\n\nOn a\.txt, line 11:\n> line 10 edited\nWhy was this edited\?\n/,
  );
  await app.sees(/Why was this edited\?\s+Sent/, FILE);
  await app.focusIsIn();
  await app.press("Enter");
  await app.seesNo("Press Enter in the terminal");
});

/** The text of the line that a comment stands under. */
const lineAbove = (app, text) =>
  app.browser.execute((text) => {
    const card = [...document.querySelectorAll("[role=note]")].find((note) => note.textContent.includes(text));
    return card?.closest("[data-index]")?.querySelector("code").textContent;
  }, text);

async function comment(app, text) {
  await app.focusIsIn("[aria-label=Comment]");
  await app.type(text);
  await app.press("Ctrl+Enter");
  await app.sees(`You ${text}`, FILE);
}

test("comments stay in sight after an earlier accept, in a past turn, and under a new name", async (t) => {
  const script = `sed -i '3a one\\ntwo' a.txt; sed -i '/^line 12$/d' a.txt; ${edit("a.txt", 20)}`;
  const { app, cwd, turn } = await review(t, { "a.txt": lines(30) }, script);
  const stands = (text, line) => until(async () => (await lineAbove(app, text)) === line, `“${text}” under ${line}`);
  await pressOn(app, "line 20 edited", "j", "c");
  await comment(app, "Why is this gone?");
  await pressOn(app, "Why is this gone?", "k", "a");
  await app.sees("1 of 2", FILE);
  await stands("Why is this gone?", "line 12");

  await turn("mv a.txt z.txt; sed -i '1i zero' z.txt");
  await app.sees("z.txt", `${FILE} h2`);
  await stands("Why is this gone?", "line 12");
  await app.press("Ctrl+Shift+R", "t");
  await app.click("Turn 1", DIALOG);
  await stands("Why is this gone?", "line 12");
  await pressOn(app, "line 20 edited", "j", "j", "c");
  await comment(app, "And this?");
  await stands("And this?", "line 20 edited");

  await app.press("Escape");
  await app.sees("z.txt", `${FILE} h2`);
  await stands("And this?", "line 20 edited");
  const [{ hunks }] = await app.json(["diff"], { cwd });
  await app.belay(["accept", "--id", hunks.find((hunk) => hunk.old_lines === 1 && hunk.new_lines === 0).id], { cwd });
  await app.sees(/z\.txt, removed from line 12\s+line 12\s+You Why is this gone\?/, FILE);
  await app.screenshots("outbox-loose-comment");
});

test("files and images go into the box as paths, and an agent of unknown status gets no Enter", async (t) => {
  const { app, cwd, received } = await withAgent(t, { "a.txt": "" });
  const giver = await startGiver(t, app, [`${cwd}/a.txt`]);
  await app.press("Ctrl+Shift+M", "Ctrl+v");
  await until(async () => /^'\/.+\.png' $/.test(await boxText(app)));
  await giver.dropOn(BOX);
  await until(async () => (await boxText(app)).endsWith("/a.txt' "));
  const paths = await boxText(app);
  await app.press("Ctrl+a", "Ctrl+x", "Ctrl+v");
  await until(async () => (await boxText(app)) === paths);

  await app.sees("The last Enter is yours");
  await app.press("Ctrl+Enter");
  await app.sees("Press Enter in the terminal", QUEUE);
  await app.focusIsIn();
  await app.screenshots("outbox-pasted");
  await app.press("z");
  await until(() => received().endsWith("z"));
  assert.equal(received(), `<${paths.trim()}>z`);
});

test("a cell, a value and a rendered block take comments, each with its place", async (t) => {
  const files = { "a.csv": "id,price\nA,10\nB,20\n", "b.json": '{"price": 10}\n', "c.md": "It costs 10 a day.\n" };
  const { app } = await review(t, files, "sed -i s/10/11/ a.csv b.json c.md");
  for (const [shown, ...keys] of [["Rows matched by", "ArrowRight"], ["All values"], ["a day"]]) {
    await pressOn(app, shown, ...keys, "c");
    await comment(app, "Why?");
    await app.press("Ctrl+Shift+R", "n");
  }
  await app.click("3 comments");
  await app.sees(/a\.csv, row A[^]*b\.json, \/price[^]*c\.md, line 1/, "[role=dialog]");
  await app.screenshot("structural-comments");
});
