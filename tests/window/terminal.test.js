import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { PNG } from "pngjs";
import { startGiver } from "./harness/giver.js";
import { setUp, until } from "./harness/index.js";
import { recorder, running } from "./harness/terminal.js";

test("colour, wide characters and size reach the screen, and survive a new window", async (t) => {
  const { app } = await running(t, "shell");
  await app.type("clear; printf '\\033[38;2;1;2;3m\\346\\227\\245\\360\\237\\246\\200x\\033[m\\n'; stty size\n");
  const size = await app.terminal((xterm) => `${xterm.rows} ${xterm.cols}`);
  for (const reopen of [false, true]) {
    if (reopen) await app.close().then(() => app.open());
    await app.terminalShows(`日🦀x\n${size}`);
    const cells = await app.terminal(({ buffer: { active } }) =>
      [0, 2, 4]
        .map((at) => active.getLine(active.baseY).getCell(at))
        .map((cell) => [cell.getWidth(), cell.getFgColor()]),
    );
    assert.deepEqual(cells, [
      [2, 0x010203],
      [2, 0x010203],
      [1, 0x010203],
    ]);
  }
  await app.resize(1100, 700);
  await until(async () => (await app.terminal((xterm) => `${xterm.rows} ${xterm.cols}`)) !== size);
  await until(async () => {
    await app.typeInTerminal("stty size\n");
    return (await app.terminalText()).includes(await app.terminal((xterm) => `${xterm.rows} ${xterm.cols}`));
  });
});

test("a full-screen program keeps its screen, mouse and paste modes in a new window", async (t) => {
  const { app, received } = await running(t, recorder("\\033[?1049h\\033[?1000h\\033[?1006h\\033[?2004h\\033[5;9H"));
  await app.close();
  await app.open();
  await app.terminalShows("\n\n\n\n        ready");
  assert.equal(await app.terminal((xterm) => xterm.buffer.active.type), "alternate");
  assert.equal(received(), "");

  await app.terminal((xterm) => xterm.select(8, 4, 5));
  await app.press("Ctrl+Shift+C", "Ctrl+Shift+V");
  await until(() => received() === "\x1b[200~ready\x1b[201~");
  await (await app.find(".xterm-screen")).click();
  await until(() => /\[<0;\d+;\d+M.\[<0;\d+;\d+m$/.test(received()));
});

test("a scroll draws each row once, and a selection still follows its text and goes when cleared", async (t) => {
  const { app } = await running(t, "shell");
  await app.type("seq 500\n");
  await app.terminalShows("499\n500");
  const redraws = await app.browser.executeAsync(async (done) => {
    const { xterm } = document.querySelector("[data-terminal]");
    const frames = async () => {
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    };
    await frames();
    let count = 0;
    new MutationObserver((changes) => (count += changes.length)).observe(
      xterm.element.querySelector(".xterm-rows > :nth-child(5)"),
      { childList: true },
    );
    await new Promise((written) => xterm.write("\r\n", written));
    await frames();
    done(count);
  });
  assert.equal(redraws, 1);

  const top = () => app.terminal(({ element }) => element.querySelector(".xterm-selection > *")?.offsetTop ?? null);
  await app.terminal((xterm) => xterm.select(0, xterm.buffer.active.baseY + 10, 3));
  const before = await until(top);
  await app.terminal((xterm) => xterm.write("\r\n"));
  await until(async () => (await top()) < before);
  await app.terminal((xterm) => xterm.clearSelection());
  await until(async () => (await top()) === null);
});

test("an agent gets the keys that it needs, and the app's shortcuts stay out", async (t) => {
  const { app, received } = await running(t, recorder());
  await app.press("Ctrl+p", "Ctrl+n", "Ctrl+r", "Ctrl+w", "Ctrl+c", "Tab", "Escape", "Shift+Enter");
  await app.press("Ctrl+Shift+R", "Ctrl+Shift+J", "Ctrl+Shift+P");
  await app.find("[role=combobox]");
  await app.press("Escape");
  await app.focusIsIn();
  await app.press("z");
  await until(() => received().endsWith("z"));
  assert.equal(received(), "\x10\x0e\x12\x17\x03\t\x1b\x1b\rz");
});

test("a message to an agent of unknown status is pasted, and the Enter is left to the user", async (t) => {
  const { app, received } = await running(t, recorder());
  await app.press("Ctrl+Shift+M");
  await app.type("yes please");
  await app.press("Ctrl+Enter");
  await app.sees("Press Enter in the terminal");
  await app.focusIsIn();
  await app.press("z");
  await until(() => received().endsWith("z"));
  assert.equal(received(), "yes pleasez");
});

test("a flood of output arrives whole, and can be interrupted", async (t) => {
  const { app } = await running(t, "shell");
  await app.type("seq 300000\n");
  await app.terminalShows("\n300000\n");
  const numbers = (await app.terminalText()).match(/^\d+$/gm).map(Number);
  assert.ok(numbers.length > 5000 && numbers.every((number, at) => number === numbers[0] + at));
  await app.type("yes\n");
  await app.terminalShows("y\ny\n");
  await app.press("Ctrl+c");
  await app.terminalShows(/work \$$/);
});

test("the exit status shows, and the program starts again", async (t) => {
  const { app } = await running(t, `echo run >> ~/runs; echo "run $(wc -l < ~/runs)"; read -r _; exit 3`);
  await app.type("\n");
  await app.sees("exited with status 3");
  await app.sees("Failed, exit 3", "nav");
  await app.screenshots("exited");
  await app.click("Start again");
  await app.terminalShows("run 2");
  await app.seesNo("Failed", "nav");
});

test("terminals get the user's variables and none of the window's own", async (t) => {
  const app = await setUp(t, { env: { USERS_OWN: "kept" } });
  await app.open(app.folder("work"));
  await app.click("Shell");
  await app.click("Start");
  await app.terminalShows("work $");
  await app.focusIsIn();
  await app.type('echo "[$USERS_OWN|$WEBKIT_DISABLE_DMABUF_RENDERER$JSC_largeHeapSize]"\n');
  await app.terminalShows("[kept|]");
});

test("the theme follows the system, and a program that asks is told the background once", async (t) => {
  const ask = `stty raw -echo; : > ~/received; printf ready; head -c 1 > /dev/null; printf '\\033]11;?\\007'; cat >> ~/received`;
  const { app, received } = await running(t, ask, { env: { GTK_THEME: "Adwaita:dark" } });
  await app.press("x");
  await until(() => received().includes("rgb:"));
  await app.press("z");
  await until(() => received().endsWith("z"));
  assert.equal(received(), "\x1b]11;rgb:1111/1313/1616\x07z");
});

test("a pasted image and dropped files arrive as quoted paths, and submit nothing", async (t) => {
  const { app, cwd, received } = await running(t, recorder("\\033[?2004h"));
  const names = ["it's a.png", "two\nlines"];
  const folder = app.folder("pictures", Object.fromEntries(names.map((name) => [name, ""])));
  const giver = await startGiver(
    t,
    app,
    names.map((name) => `${folder}/${name}`),
  );
  const pastes = () =>
    received()
      .split("\x1b[201~")
      .slice(0, -1)
      .map((paste) => paste.replace("\x1b[200~", ""));

  await app.press("Ctrl+Shift+V");
  await until(() => pastes().length === 1);
  giver.press("shift+Insert");
  await until(() => pastes().length === 2);
  const images = pastes().map((paste) => /^'(\/.+\.png)' $/.exec(paste)[1]);
  for (const image of images) assert.equal(PNG.sync.read(fs.readFileSync(image)).width, 3);
  assert.deepEqual(await app.json(["changes"], { cwd }), []);

  await giver.dropOn("[data-terminal]");
  await until(() => pastes().length === 3);
  assert.equal(pastes()[2], String.raw`'${folder}/it'\''s a.png' '${folder}/two'$'\x0A''lines' `);
  assert.doesNotMatch(received(), /[\r\n]/);
});

test("Shift+Enter in a shell is Enter, and a new line once an agent runs there", async (t) => {
  const { app, received } = await running(t, "shell");
  await app.type("clear; cat -v\n");
  await app.type("one");
  await app.press("Shift+Enter");
  await app.terminalShows(/^one\none$/m);

  app.agent("claude", recorder());
  await app.press("Ctrl+d");
  await app.type("claude\n");
  await app.terminalShows("ready");
  await until(async () => {
    await app.press("Shift+Enter");
    return received().endsWith("\x1b\r");
  });
});

test("a repaint in one synchronised frame shows no blank screen, and keeps the reader's place", async (t) => {
  const frame = (word) =>
    `printf '\\033[?2026h\\033[2J\\033[3J\\033[H'; sleep 0.2; seq -f '${word} %g' 300; printf '\\033[?2026l'`;
  const { app } = await running(t, `${frame("old")}; until [ -e ~/go ]; do sleep 0.05; done; ${frame("new")}; cat`);
  await app.terminalShows("old 300");
  const rows = "[data-terminal] .xterm-rows";
  await until(async () => {
    await app.terminal((xterm) => xterm.scrollToLine(99));
    return /^old\s100\b/.test(await app.text(rows));
  });
  await app.browser.execute(
    (element) => {
      window.topRows = new Set();
      const note = () => window.topRows.add(element.firstChild.textContent.replace(/\s+/g, " ").trim());
      new MutationObserver(note).observe(element, { subtree: true, childList: true });
    },
    await app.find(rows),
  );

  app.folder(".", { go: "" });
  await app.sees(/^new\s100\b/, rows);
  const drawn = await app.browser.execute(() => [...window.topRows]);
  assert.deepEqual(
    drawn.filter((row) => row !== "old 100"),
    ["new 100"],
  );
});

test("output arrives whole and in order, whether or not it is text", async (t) => {
  const lines = Array.from({ length: 9000 }, (_, at) => `第${at}行 é ${"─".repeat(20)}`);
  // Pieces with a NUL or a stray byte reach the page by another way than the rest.
  const noise = (at) => Buffer.from(at % 3000 === 1000 ? [0] : at % 3000 === 2000 ? [0xff] : []);
  const output = Buffer.concat(lines.flatMap((line, at) => [noise(at), Buffer.from(`${line}\n`)]));
  const { app } = await running(t, "echo ready; read go; cat ~/output; cat");
  fs.writeFileSync(`${app.home}/output`, output);
  await app.press("Enter");
  await app.terminalShows(lines.at(-1));
  const shown = await app.terminal(({ buffer: { active } }) =>
    Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true)),
  );
  assert.deepEqual(
    shown.map((row) => row.replace("\ufffd", "")).filter((row) => row.startsWith("第")),
    lines,
  );
});

test("a screen that is resized out of sight goes on following its output", async (t) => {
  const { app } = await running(t, "seq 200; cat");
  await app.terminalShows("200");
  const screen = await app.find("[data-terminal]");
  await app.command("Show or hide the terminals");
  await app.capture("terminals-hidden");
  // As a replay does: the engine's size, and then its lines, with no frame in between.
  const replay = ({ xterm }) => {
    xterm.resize(xterm.cols, xterm.rows - 6);
    xterm._core.writeSync("line\r\n".repeat(100));
    return xterm.buffer.active.baseY - xterm.buffer.active.viewportY;
  };
  assert.equal(await app.browser.execute(replay, screen), 0);
});
