import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";
import { edit, FILE, lines, openFile, pressOn } from "./harness/review.js";

/** Two more than the window keeps. */
const NAMES = ["amber", "birch", "cedar", ...[..."abc"].map((letter) => `tree${letter}`)];
const ROWS = "[data-terminal][data-ready]:not([hidden]) .xterm-rows";
const OPEN_FILE = "[aria-label='Open file']:not([data-behind] *)";
const MESSAGE = "[aria-label='Message the agent']";
const rowOf = (name) => `nav button[aria-current][title=${name}]`;

/** Each has a changed file, and an agent that has printed 300 lines and records what it is sent. */
async function withSessions(t, names, modes = ":") {
  const app = await setUp(t);
  for (const name of names) {
    const cwd = app.folder(name, { "a.txt": "before\n", "b.txt": lines(400) });
    await app.belay(["new", cwd, "--title", name]);
    const agent = `echo 'changed in ${name}' > a.txt; seq -f '${name} %g' 300; ${modes}; cat > ~/${name}.received`;
    await app.belay(["start", "--", "sh", "-c", agent], { cwd });
    await until(async () => (await app.json(["changes"], { cwd })).length === 1, "the change");
  }
  await app.open(`${app.home}/amber`);
  await shows(app, "amber");
  return app;
}

async function shows(app, name) {
  await app.sees(new RegExp(`${name}\\s300`), ROWS);
  await app.sees(`changed in ${name}`, OPEN_FILE);
}

/** A click with no pointer, and so no warning. */
function jumpTo(app, name) {
  return app.browser.execute((row) => document.querySelector(row).click(), rowOf(name));
}

/** The sessions that have a filled screen in the page, and those that have their diff there. */
function built(app) {
  return app.browser.execute(() => ({
    screens: [...document.querySelectorAll("[data-terminal][data-drawn]")]
      .map(({ xterm }) => xterm.buffer.normal.getLine(0).translateToString(true).split(" ")[0])
      .sort(),
    reviews: [...document.querySelectorAll("[aria-label='Open file']")]
      .map(({ textContent }) => /changed in ([a-z]{5})/.exec(textContent)?.[1])
      .sort(),
  }));
}

async function untilBuilt(app, ...names) {
  const wanted = JSON.stringify({ screens: names.sort(), reviews: names });
  let now;
  await until(async () => (now = JSON.stringify(await built(app))) === wanted).catch(() => assert.equal(now, wanted));
}

async function visit(app, names) {
  for (const name of names) {
    await jumpTo(app, name);
    await shows(app, name);
  }
}

/** The number on the first line that a session's screen holds. */
function untilHistoryStarts(app, name, isRight) {
  const firstLines = () =>
    [...document.querySelectorAll("[data-terminal]")].map(({ xterm }) =>
      xterm.buffer.normal.getLine(0).translateToString(true),
    );
  const holds = async () => {
    const line = (await app.browser.execute(firstLines)).find((line) => line.startsWith(name));
    return isRight(Number(line?.split(" ")[1]));
  };
  return until(holds, `the history of ${name}`);
}

const received = (app, name) => fs.readFileSync(`${app.home}/${name}.received`, "utf8");

test("sessions shown lately or pointed at are built out of sight, take no key, and are ready with a turn's end", async (t) => {
  const app = await withSessions(t, NAMES.slice(0, 3));
  await visit(app, ["cedar", "amber"]);
  await app.focusIsIn();
  await (await app.find(rowOf("birch"))).moveTo();
  await untilBuilt(app, "amber", "birch", "cedar");
  await app.type("for amber\n");
  await until(() => received(app, "amber") === "for amber\n");
  assert.equal(received(app, "birch"), "");

  const turn = "echo 'changed in birch, and again' > a.txt; until [ -e ~/end ]; do echo on; sleep 0.1; done";
  await app.belay(["start", "--", "sh", "-c", turn], { cwd: `${app.home}/birch` });
  await until(() =>
    app.browser.execute((row) => document.querySelector(row).innerText.includes("Working"), rowOf("birch")),
  );
  app.folder(".", { end: "" });
  await until(() => app.browser.execute(() => document.body.textContent.includes("and again")), "the hidden review");
  await jumpTo(app, "birch");
  await app.sees("and again", OPEN_FILE);
  await app.seesNo("Updated", OPEN_FILE);
});

test("a screen out of sight lets its history go, and gets it back with no key lost and its modes kept", async (t) => {
  const modes = String.raw`read -r _; stty -echo -icanon; printf '\033[?1004h\0337\033[1;5r\0338set'`;
  const app = await withSessions(t, NAMES.slice(0, 3), modes);
  // A change of size would clear the margins, so they are set once it has its own.
  await app.focusIsIn();
  await app.type("\n");
  await app.terminalShows("set");
  await visit(app, ["birch", "cedar"]);
  await untilHistoryStarts(app, "amber", (line) => line > 200);
  await untilHistoryStarts(app, "birch", (line) => line === 1);

  // From before the history is asked for until after it has come.
  const typed = await app.browser.executeAsync((row, done) => {
    document.querySelector(row).click();
    const screen = document.querySelector("[data-terminal]:not([hidden])");
    let [text, after] = ["", 0];
    const timer = setInterval(() => {
      const key = `${text.length},`;
      text += key;
      screen.xterm.input(key);
      if (!("ready" in screen.dataset) || ++after < 20) return;
      clearInterval(timer);
      done(text);
    });
  }, rowOf("amber"));
  await untilHistoryStarts(app, "amber", (line) => line === 1);
  const [focusIn, focusOut] = ["\x1b[I", "\x1b[O"];
  await until(() => received(app, "amber").replaceAll(focusIn, "").replaceAll(focusOut, "") === typed, "every key");
  assert.equal(received(app, "amber").split(focusOut).length - 1, 1, "only the real loss of focus is reported");
  const margins = await app.terminal(({ _core: { buffer } }) => [buffer.scrollTop, buffer.scrollBottom]);
  assert.deepEqual(margins, [0, 4]);
});

test("four sessions stay built, one more as the user nears it, and one that was let go keeps its place", async (t) => {
  // Invisible output keeps the turns open. One that ended would have its session built, as the next to read.
  const app = await withSessions(t, NAMES, String.raw`(while sleep 0.3 && printf '\033[m'; do :; done &)`);
  await until(async () => {
    await app.terminal((xterm) => xterm.scrollToLine(99));
    return /^amber\s100\b/.test(await app.text(ROWS));
  });
  await visit(app, NAMES.slice(1));
  const kept = NAMES.slice(2);
  await untilBuilt(app, ...kept);

  await app.browser.execute((row) => document.querySelector(row).scrollIntoView(), rowOf("amber"));
  await (await app.find(rowOf("birch"))).moveTo();
  await untilBuilt(app, ...kept, "birch");
  await (await app.find("main")).moveTo();
  await app.press("Ctrl+Shift+P");
  await app.type("amber");
  await untilBuilt(app, ...kept, "amber");
  await app.press("Enter");
  await app.sees(/^amber\s100\b/, ROWS);
  await untilBuilt(app, ...kept.slice(1), "amber");

  await app.press("Ctrl+Shift+PageDown");
  await shows(app, "birch");
  await untilBuilt(app, ...kept.slice(2), "amber", "birch", "cedar");
});

test("a review that was let go comes back with its place, its current change and its drafts", async (t) => {
  const app = await withSessions(t, NAMES);
  const cwd = `${app.home}/amber`;
  await app.belay(["run", "--", "sh", "-c", edit("b.txt", 20, 60, 100, 140, 180, 220, 260, 300)], { cwd });
  await openFile(app, "b.txt");
  await pressOn(app, "line 20 edited", ...Array(5).fill("j"));
  const current = `${FILE} [data-change=current]`;
  await app.sees("6 of 8", current);
  const topOfChange = async () => Math.round(await (await app.find(current)).getLocation("y"));
  const top = await topOfChange();
  await app.fill(MESSAGE, "half a message");
  await app.press("Ctrl+Shift+R", "c");
  await app.fill("textarea[aria-label=Comment]", "half a comment");
  await app.press("Escape");

  await visit(app, NAMES.slice(1));
  await untilBuilt(app, ...NAMES.slice(2));
  await jumpTo(app, "amber");
  await app.sees("6 of 8", current);
  await until(async () => (await topOfChange()) === top, "the change in its place");
  assert.equal(await (await app.find(MESSAGE)).getValue(), "half a message");
  await pressOn(app, "line 220 edited", "c");
  assert.equal(await (await app.find("textarea[aria-label=Comment]")).getValue(), "half a comment");
});
