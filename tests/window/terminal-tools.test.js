import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { PNG } from "pngjs";
import { collectGarbage } from "./harness/garbage.js";
import { until } from "./harness/index.js";
import { placeOf, recorder, running } from "./harness/terminal.js";

const REVIEW = "[aria-label='Review column']";

/** Ctrl+clicks `text` once it shows as a link to `target`. Gives a move of the pointer to so far right of it. */
async function followLink(app, text, target) {
  const { x, y } = await placeOf(app, text);
  const point = (by) => app.browser.action("pointer").move({ x: Math.round(x + by), y: Math.round(y + 6) });
  await point(1).perform();
  await point(9).perform();
  await app.find(`[data-terminal][title$='open ${target}']`);
  await app.browser.action("key").down("\uE009").perform(true);
  await point(9).down().up().perform();
  await app.browser.releaseActions();
  return point;
}

test("output is searched, its file names open, and its text is resized", async (t) => {
  const lines = Array.from({ length: 300 }, (_, at) => `let line_${at + 1} = ${at};\n`).join("");
  const prepare = (app) =>
    app.folder("work", { "src/价格.rs": lines, "notes.md": "# Rounding notes\n", "../away.txt": "" });
  const { app } = await running(t, "shell", { prepare });
  app.script(
    "build",
    `echo Needle; seq 200; echo needle; echo '错误 at 价格.rs:250:9, see ../notes.md.'; echo ../../away.txt gone.rs:1`,
  );
  await app.type("cd src; build\n");
  await app.terminalShows("gone.rs:1");

  await app.press("Ctrl+Shift+/");
  await app.focusIsIn("[data-find]");
  await app.type("needle");
  await app.sees("2 of 2", "[data-find]");
  await app.screenshots("terminal-find");
  await app.press("Shift+Enter");
  await app.sees("1 of 2", "[data-find]");
  await app.sees("Needle", "[data-terminal] .xterm-rows");
  await app.type("s");
  await app.sees("Not found", "[data-find]");
  await app.press("Escape");
  await app.focusIsIn();
  await app.terminal((xterm) => xterm.scrollToBottom());

  await followLink(app, "rs:250", "src/价格.rs:250");
  await app.sees("line_250 ", REVIEW);

  await app.command("Open a link on the screen");
  await app.sees(/^src\/价格\.rs:250\s+notes\.md\s*$/, "[role=listbox]");
  await app.screenshot("terminal-links");
  await app.type("notes\n");
  await app.sees("Rounding notes", REVIEW);

  const sizeIs = (size) => until(async () => (await app.terminal((xterm) => xterm.options.fontSize)) === size);
  await app.press("Ctrl+Shift+J", "Ctrl+=", "Ctrl+=", "Ctrl+=", "Ctrl+-");
  await until(async () => (await app.json(["config", "terminal.font_size"])) === 14);
  await sizeIs(14);
  await app.press("Ctrl+0");
  await sizeIs(12);
});

test("Ctrl+click on a link is Belay's alone, while other clicks go to a program that has the mouse", async (t) => {
  const prepare = (app) => app.folder("work", { "notes.md": "# Rounding notes\n" });
  const { app, received } = await running(t, recorder(String.raw`\033[?1000h\033[?1006hsee notes.md `), { prepare });
  const point = await followLink(app, "notes.md", "notes.md");
  await app.sees("Rounding notes", REVIEW);

  await point(200).down().up().perform();
  await until(() => received().includes("\x1b[<0;"));
  await until(() => received().endsWith("m"));
  assert.deepEqual(received().match(/<\d+/g), ["<0", "<0"]);
});

test("a split shows the agent and a shell, each with its own keys and size", async (t) => {
  const { app } = await running(t, `echo ready; while read -r line; do echo "agent got $line at $(stty size)"; done`);
  const [main, side] = ["main", "side"].map((pane) => `[data-pane=${pane}][data-ready]`);
  const sizeOf = async (pane) =>
    app.browser.execute(({ xterm }) => `${xterm.rows} ${xterm.cols}`, await app.find(pane));
  const sees = (text, pane) => app.sees(new RegExp(text.replaceAll(" ", "\\s")), `${pane} .xterm-rows`);
  const whole = await sizeOf("[data-pane=whole]");

  await app.press("Ctrl+Shift+\\");
  await sees("work ", side);
  await app.focusIsIn(side);
  await app.type("stty size\n");
  await sees(await sizeOf(side), side);
  await (await app.find(main)).click();
  await app.sees("agent", "[role=tab][aria-selected=true]");
  await app.type("one\n");
  await sees(`agent got one at ${await sizeOf(main)}`, main);
  await app.screenshots("split");

  await app.command("Show or hide the review");
  await until(async () => (await (await app.find(side)).getLocation("x")) > 800, "the shell beside the agent");
  await app.command("Go to the other pane");
  await app.focusIsIn(side);
  await app.screenshot("split-wide");
  await app.command("Show or hide the review");
  await app.press("Ctrl+Shift+\\");
  await app.focusIsIn("[data-pane=whole]");
  await until(async () => (await sizeOf("[data-pane=whole]")) === whole);
  assert.match(await app.terminalText(), /agent got one/);
});

test("symbols keep to their cell, and ten terminals each draw their own text", async (t) => {
  const symbols = [..."⏸⏺⏵⚠✳✻☀❤🖥"];
  const { app, cwd } = await running(
    t,
    `printf '%s  end\\n' ${symbols.join(" ")}; echo '⏸ plan mode on ✅ 🦀 ready'; cat`,
  );
  await app.terminalShows("ready");
  await app.setTheme("light");
  const picture = PNG.sync.read(fs.readFileSync(await app.capture("symbols")));
  const inset = picture.height - (await app.browser.execute(() => innerHeight));
  function inkIn({ x, y, width, height }) {
    const pixels = [];
    for (let row = Math.ceil(y + inset); row < y + inset + height; row++) {
      for (let column = Math.ceil(x); column < x + width; column++) {
        pixels.push([...picture.data.subarray(4 * (row * picture.width + column)).subarray(0, 3)]);
      }
    }
    return pixels.filter((rgb) => Math.min(...rgb) < 200).length;
  }
  for (const symbol of symbols) {
    const cell = await placeOf(app, `${symbol}  end`);
    assert.ok(inkIn(cell) > 0, `${symbol} is drawn`);
    assert.equal(inkIn({ ...cell, x: cell.x + cell.width + 1 }), 0, `${symbol} leaves the next cell empty`);
    assert.equal(inkIn({ ...cell, x: cell.x + 2 * cell.width - 1 }), 0, `the text after ${symbol} is in its place`);
  }

  const spinner = app.script("spin", `for frame in ⠋ ⠙ ✻ ✽ "$1"; do printf '\\r%s 正在思考 한글' "$frame"; done; cat`);
  const marks = [..."一二三四五六七八九"];
  for (const mark of marks) await app.belay(["start", "--", spinner, mark], { cwd });
  await until(async () => (await app.browser.$$("[aria-label=Terminals] [role=tab]").length) === 10);
  for (const mark of [...marks.toReversed(), "ready", ...marks]) {
    await app.browser.execute(
      (at) => document.querySelectorAll("[aria-label=Terminals] [role=tab]")[at].click(),
      marks.indexOf(mark) + 1,
    );
    await app.sees(
      mark === "ready" ? mark : new RegExp(`^${mark}\\s正在思考\\s한글\\s*$`),
      "[data-terminal][data-ready] .xterm-rows",
    );
  }
});

test("a screen that has made room for others is freed", async (t) => {
  const { app, cwd } = await running(t, "echo screen 0; cat");
  await app.terminalShows("screen 0");
  const TABS = "[aria-label=Terminals] [role=tab]";
  // No element is handed to WebDriver, which would hold on to it.
  const show = (tabs, at) => {
    document.querySelectorAll(tabs)[at].click();
    const { xterm } = document.querySelector("[data-terminal][data-ready]:not([hidden])");
    if (xterm.buffer.active.getLine(0).translateToString(true) !== `screen ${at}`) return false;
    (window.screens ??= []).push(new WeakRef(xterm.buffer.active));
    return true;
  };
  for (let at = 1; at <= 28; at++) {
    await app.belay(["start", "--", "sh", "-c", `echo screen ${at}; cat`], { cwd });
    await until(() => app.browser.execute(show, TABS, at), `screen ${at}`);
  }
  const countAlive = async () => {
    await collectGarbage(app);
    return app.browser.execute(() => window.screens.filter((screen) => screen.deref()).length);
  };
  // Twenty-four are kept, and the collector may take a stray word on the stack for one more.
  await until(async () => (await countAlive()) <= 25, "the others to be freed");
});
