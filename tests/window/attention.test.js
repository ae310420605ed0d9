import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";
import { xdotool } from "./harness/terminal.js";
import { connectAsAgent } from "./harness/mcp.js";
import { startDesktopServices } from "./harness/notifications.js";
import { DIALOG, edit, FILE, lines, LIST, openFile, pressOn, review, SCROLL } from "./harness/review.js";

const SESSIONS = "nav[aria-label=Sessions]";
const CURRENT = `${SESSIONS} [aria-current=true]`;

/** Starts a session whose agent reports each state that is given to the returned `say`. */
async function startAgent(app, name, title) {
  const cwd = app.folder(name, { "a.txt": "a\n" });
  const { id } = await app.json(["new", cwd, "--title", title]);
  const states = path.join(app.root, `states-${id}`);
  fs.writeFileSync(states, "");
  const script = `tail -f -n +1 ${states} | while read -r state; do echo "$state" >> a.txt; printf '\\033]7501;state=%s\\033\\\\' "$state"; done`;
  await app.belay(["start", "--", "sh", "-c", script], { cwd });
  const activity = async () => (await app.json(["terminals"], { cwd }))[0].activity;
  async function say(state) {
    fs.appendFileSync(states, `${state}\n`);
    await until(async () => (await activity()) === (state === "blocked" ? "needs-you" : state), state);
  }
  await say("working");
  return { id, cwd, say };
}

const windows = (app) => xdotool(app, "search", "--onlyvisible", "--name", "Belay$").split("\n").filter(Boolean);

test("agents out of sight call for the user, and one key leads to each", async (t) => {
  const app = await setUp(t);
  const desktop = await startDesktopServices(t, app);
  const watched = await startAgent(app, "shop", "Round prices");
  const asking = await startAgent(app, "<i>r&d", "Fix <b>the</b> charts");
  const finishing = await startAgent(app, "survey", "Clean the export");
  await app.open(watched.cwd);
  await app.sees("Round prices", CURRENT);

  await watched.say("idle");
  await finishing.say("idle");
  await until(() => desktop.shown().length === 1, "a notification");
  await asking.say("blocked");
  await until(() => desktop.shown().length === 2, "two notifications");
  assert.deepEqual(
    desktop.shown().map(({ title, body }) => [title, body]),
    [
      ["Clean the export", "Finished · 1 to review · survey"],
      ["Fix ‹b›the‹/b› charts", "Needs you · sh · ‹i›r+d"],
    ],
  );
  await app.sees("1 needs you, 1 unread");
  await app.screenshots("attention");

  await app.press("Ctrl+Shift+G");
  await app.sees("Fix <b>the</b> charts", CURRENT);
  await app.focusIsIn();
  await until(() => !desktop.shown()[1].isOpen, "the notification to be withdrawn");
  desktop.click(desktop.shown()[0]);
  await app.sees("Clean the export", CURRENT);
  await app.seesNo("unread");

  // A turn that ends while the window is closed is unread too, and the setting silences only the desktop.
  await app.belay(["config", "notifications.finished", "false"]);
  await app.close();
  await asking.say("idle");
  await app.open();
  await app.sees("1 unread");
  await watched.say("working");
  await watched.say("idle");
  await app.sees("2 unread");
  await watched.say("blocked");
  await until(() => desktop.shown().length > 2, "a third notification");
  assert.deepEqual(
    desktop
      .shown()
      .slice(2)
      .map(({ body }) => body),
    ["Needs you · sh · shop"],
  );

  await app.press("Ctrl+Shift+O");
  await app.type("unread");
  await app.seesNo(/Round prices|Clean the export/, SESSIONS);
  await app.press("Enter");
  await app.sees("Fix <b>the</b> charts", CURRENT);

  // The session on show is out of sight too, once the window has lost the focus.
  const agent = await connectAsAgent(t, app, asking.cwd);
  xdotool(app, "windowfocus", "--sync", windows(app)[0]);
  xdotool(app, "windowunmap", windows(app)[0]);
  await until(() => app.browser.execute(() => !document.hasFocus()), "the window to lose the focus");
  await agent.suggest("ls", "Lists the files.");
  await until(
    () => desktop.shown().at(-1).body.startsWith("Needs you · 1 suggestion"),
    "the suggestion's notification",
  );
});

test("a file is marked as seen, opened in an editor at its line, revealed and found again", async (t) => {
  const name = "src/a $(b).txt";
  const { app, cwd, turn } = await review(
    t,
    { [name]: lines(60), "src/other.txt": lines(400) },
    edit(`'${name}'`, 20, 50),
  );
  const desktop = await startDesktopServices(t, app);
  const told = path.join(app.root, "told");
  app.script("code", `printf '%s\\n' "$@" > ${told}.new; mv ${told}.new ${told}`);

  await pressOn(app, "line 20 edited", "s");
  await app.sees("Seen", LIST);
  await app.resize(1100, 700);
  await app.screenshots("seen");
  await app.resize(1600, 900);
  await app.press("o");
  await until(() => fs.existsSync(told), "the editor");
  assert.equal(fs.readFileSync(told, "utf8"), `--goto\n${cwd}/${name}:20\n`);
  await app.press("Shift+O");
  await until(() => desktop.revealed().length > 0, "the file manager");
  assert.equal(decodeURIComponent(desktop.revealed()[0]), `file://${cwd}/${name}`);
  await app.press("y");
  await app.sees(`Copied ${name}`);
  await turn(edit(`'${name}'`, 3));
  await app.seesNo("Seen", LIST);

  await app.press("Ctrl+Shift+P");
  await app.type("oth");
  await app.sees("other.txt", DIALOG);
  await app.screenshot("palette-files");
  await app.press("Escape");
  await app.seesNo("Search all sessions for");
  await app.command("other.txt:333");
  await app.sees("line 333", `${FILE} [data-sought]`);
  await app.belay(["config", "editor.command", "vim -u NONE -n"]);
  await app.press("o");
  await app.terminalShows("line 333");
  await app.focusIsIn();
  await app.type("A by hand");
  await app.press("Escape");
  await app.type(":wq\n");
  await app.sees("line 333 by hand", FILE);
  await until(async () => (await app.json(["terminals"], { cwd })).length === 0, "the editor's tab to close");
  const changes = await app.json(["changes"], { cwd });
  assert.deepEqual(changes.find(({ path }) => path === "src/other.txt").origins, ["outside"]);
});

test("each session is as it was left, after many others and after a restart", async (t) => {
  const prose = Array.from({ length: 200 }, (_, at) => `Paragraph ${at}.\n\n`).join("");
  const { app, cwd } = await review(t, { "notes.md": prose }, "echo a > a.txt; seq -f 'row %g' 500 > b.txt");
  const [{ id }] = await app.json(["sessions"]);
  for (const word of ["first", "second"])
    await app.belay(["start", "--", "sh", "-c", `echo ${word}; seq 200; cat`], { cwd });
  const others = [];
  for (let count = 0; count < 9; count++) {
    others.push((await app.json(["new", app.folder(`other${count}`, { "notes.md": prose })])).id);
    await app.belay(["start", "-s", others.at(-1), "shell"]);
  }
  const launch = (...args) =>
    execFileSync(path.join(app.programs, "belay"), args, { env: { ...app.env, DISPLAY: app.display.name } });
  const top = () =>
    app.browser.execute((css) => {
      const { left, width, top } = document.querySelector(`${css}:not([data-behind] *)`).getBoundingClientRect();
      return document
        .elementFromPoint(left + width * 0.6, top + 300)
        .closest("[data-index], p")
        ?.innerText.trim();
    }, SCROLL);

  await app.terminalShows(/first|second/);
  await (await app.find("main [role=tab]")).click();
  await app.terminalShows("first");
  await app.terminal((xterm) => xterm.scrollToLine(20));
  await app.fill("textarea[aria-label^=Message]", "half a thought");
  await openFile(app, "b.txt");
  await pressOn(app, "row 1", "PageDown", "PageDown", "PageDown");
  const row = await until(async () => /^row \d\d+$/.exec(await top())?.[0], "the file to scroll");

  launch("-s", others[0]);
  await app.sees("other0", CURRENT);
  await app.command("notes.md");
  await app.find(`${FILE} [role=document][aria-busy=false]`);
  await pressOn(app, "Paragraph 1.", "End");
  await app.sees("Paragraph 199.", FILE);
  const offset = () =>
    app.browser.execute(() =>
      Math.max(...[...document.querySelectorAll("#review [data-natural] *")].map((it) => it.scrollTop)),
    );
  // Blocks have guessed heights until they are drawn, so the page goes on moving for some frames.
  const tenFrames = (done) => {
    const next = (left) => (left > 0 ? requestAnimationFrame(() => next(left - 1)) : done());
    next(10);
  };
  const scrolled = await until(async () => {
    const before = await offset();
    await app.browser.executeAsync(tenFrames);
    return before === (await offset()) && before;
  }, "the document to rest");
  for (let count = 1; count < others.length; count++) {
    await app.press("Ctrl+Shift+PageDown");
    await app.terminalShows(`other${count} $`);
  }

  launch(cwd);
  await app.terminalShows("first");
  await until(async () => (await app.terminal((xterm) => xterm.buffer.active.viewportY)) === 20, "the scrollback");

  async function isAsLeft() {
    launch(cwd);
    await app.terminalShows("first");
    await until(async () => (await top()) === row, row);
    await until(async () => (await (await app.find("textarea[aria-label^=Message]")).getValue()) === "half a thought");
    launch("-s", others[0]);
    await until(async () => Math.abs((await offset()) - scrolled) < 2, `the document to be scrolled to ${scrolled}`);
    assert.equal(windows(app).length, 1);
  }
  await isAsLeft();
  await app.resize(1450, 800);
  await until(() => fs.readFileSync(`${app.env.BELAY_HOME}/window-size.json`, "utf8").includes("1450"));
  await app.resize(1600, 820);
  await until(() => fs.readFileSync(`${app.env.BELAY_HOME}/window-size.json`, "utf8").includes("1600"));
  // The window is ended by a signal, and leaves its lock and socket behind.
  await app.close();
  await app.open("--session", id);
  await until(() => app.browser.execute(() => innerWidth === 1600 && innerHeight === 820), "the same size");
  await isAsLeft();
});

test("the menus run commands and leave keys to the terminal, and quitting offers to stop agents", async (t) => {
  const app = await setUp(t);
  const agent = await startAgent(app, "shop", "Round prices");
  await app.belay(["start", "shell"], { cwd: agent.cwd });
  await app.open(agent.cwd);
  await app.find("[data-terminal][data-ready]");
  await app.press("Ctrl+Shift+]");
  await app.terminalShows("shop $");
  await app.typeInTerminal("echo ready; cat -v\n");
  await app.terminalShows(/^ready/m);
  const { x, y } = await app.browser.getWindowRect();
  xdotool(app, "mousemove", x + 500, y + 300, "key", "F10", "alt+f", "alt+h");
  await app.terminalShows("^[[21~^[f^[h");

  await app.press("Ctrl+Shift+H");
  await app.sees("Accept or revert the change", DIALOG);
  await app.screenshots("shortcuts");
  await app.press("Escape");
  await app.seesNo("Keyboard shortcuts");

  // The last item of the first menu.
  xdotool(app, "mousemove", x + 20, y + 12, "sleep", 0.5, "click", 1, "sleep", 0.5);
  await app.screenshot("menu");
  xdotool(app, "key", "Down", "End", "Return");
  await app.sees("1 agent will keep running", DIALOG);
  await app.screenshots("quit");
  // The driver would lose the page in mid-press.
  await app.press("Shift+Tab");
  xdotool(app, "mousemove", x + 500, y + 500, "key", "Return");
  await until(() => windows(app).length === 0, "the window to close");
  const terminals = await app.json(["terminals"], { cwd: agent.cwd });
  assert.deepEqual(
    terminals.map(({ activity }) => activity === "exited"),
    [true, false],
  );

  // With only a shell left, the window's own close button asks nothing.
  await app.close();
  await app.open();
  await app.terminalShows("ready");
  closeByButton(app);
  await until(() => windows(app).length === 0, "the window to close");
});

/** Sends what a window manager sends for the button. Older versions of xdotool cannot. */
function closeByButton(app) {
  const script = `
import ctypes, sys
x = ctypes.CDLL("libX11.so.6")
x.XOpenDisplay.restype, x.XInternAtom.restype = ctypes.c_void_p, ctypes.c_long
display, window = ctypes.c_void_p(x.XOpenDisplay(None)), int(sys.argv[1])
protocols, delete = (x.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
client_message = (ctypes.c_long * 24)(33, 0, 0, 0, window, protocols, 32, delete)
x.XSendEvent(display, ctypes.c_long(window), 0, ctypes.c_long(0), client_message)
x.XSync(display, 0)`;
  execFileSync("/usr/bin/python3", ["-c", script, windows(app)[0]], { env: { DISPLAY: app.display.name } });
}
