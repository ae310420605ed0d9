import assert from "node:assert/strict";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import readline from "node:readline";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";

const ALERT = "[role=dialog] [role=alert]";

test("a missing folder is named, and the form keeps what was typed", async (t) => {
  const app = await setUp(t);
  app.folder("shop");
  await app.open();
  await app.click("Open a folder");
  await app.fill("#new-folder", "~/shpo");
  await app.click("Shell");
  await app.fill("#new-task", "My task\n");
  await app.sees("shpo", ALERT);
  await app.screenshots("missing-folder");
  await app.fill("#new-folder", "~/shop\n");
  await app.terminalShows("shop $");
  assert.deepEqual(
    (await app.json(["sessions"])).map(({ title }) => title),
    ["My task"],
  );
});

test("an agent that will not start says why, and another try makes no second session", async (t) => {
  const app = await setUp(t);
  const agent = app.agent("claude", "cat");
  await app.open(app.folder("shop"));
  await app.click("Claude Code");
  await until(async () => (await app.json(["agents"])).some(({ status }) => status === "available"));
  fs.writeFileSync(agent, "#!/no/such/interpreter\n");
  await app.click("Start");
  await app.sees("interpreter", ALERT);

  await app.click("Any command");
  await app.fill("input[aria-label=Command]", "no-such-program\n");
  await app.terminalShows("not found");
  await app.sees("status 127");
  assert.equal((await app.json(["sessions"])).length, 1);
});

test("a probe that hangs holds nothing up", async (t) => {
  const app = await setUp(t);
  app.script("codex", "exec sleep 600");
  app.agent("claude", "echo started; cat");
  await app.open();
  await app.sees(/claude 9\.9\.9\s+Available/);
  await app.sees(/codex\s+(May not work|Cannot start)/);
  await app.screenshots("agents-hanging");
});

test("a killed engine is restarted, and the changes are still there", async (t) => {
  const app = await setUp(t);
  const cwd = app.folder("shop", { "a.txt": "before\n" });
  await app.belay(["new", cwd]);
  await app.belay(["start", "--", "sh", "-c", "echo after > a.txt; echo edited; cat"], { cwd });
  await app.open(cwd);
  await app.sees("Ready to review", "nav");

  await app.killEngine();
  await app.sees("The engine stopped and is running again");
  await app.screenshot("engine-restarted");
  await app.click("Revert file");
  await until(() => fs.readFileSync(path.join(cwd, "a.txt"), "utf8") === "before\n");
  await app.press("Ctrl+Shift+T");
  await app.terminalShows("shop $");
});

test("a lost key gets a screen of its own, and nothing is lost once it is back", async (t) => {
  const app = await setUp(t);
  await app.belay(["new", app.folder("shop"), "--title", "Kept"]);
  await app.belay(["engine", "stop"]);
  const key = path.join(
    app.env.BELAY_HOME,
    fs.readdirSync(app.env.BELAY_HOME).find((name) => /(^|\.)key$/.test(name)),
  );
  fs.renameSync(key, `${app.home}/key`);
  await app.open();
  await app.sees("history is locked");
  await app.screenshot("locked");
  fs.renameSync(`${app.home}/key`, key);
  await app.click("Try again");
  await app.sees("Kept", "nav");
});

test("an engine of another version is ended only when the user says so", async (t) => {
  const app = await setUp(t);
  const requests = [];
  const older = net.createServer((socket) => {
    socket.on("error", () => {});
    socket.write(`${JSON.stringify({ protocol: 0, version: "0.0.1", pid: process.pid })}\n`);
    readline
      .createInterface(socket)
      .on("error", () => {})
      .on("line", (line) => {
        const { id, method, params } = JSON.parse(line);
        if (!method) return;
        requests.push([method, params]);
        older.close();
        socket.end(`${JSON.stringify({ reply: { id, value: null } })}\n`);
      });
  });
  older.unref();
  fs.mkdirSync(app.env.BELAY_HOME);
  older.listen(path.join(app.env.BELAY_HOME, "engine.sock"));

  await app.open();
  await app.sees(/0\.0\.1[^]*ends every agent and shell/);
  await app.screenshot("other-version");
  assert.deepEqual(requests, []);
  await app.click("End its terminals and restart");
  await app.sees("Open a folder");
  assert.deepEqual(requests, [["stop_engine", { force: true }]]);
});

test("the page can neither leave nor fetch nor run inline code", async (t) => {
  const app = await setUp(t);
  let connections = 0;
  const server = net.createServer((socket) => (connections += 1) && socket.destroy()).unref();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  await app.open();
  await app.sees("Open a folder");

  const blocked = await app.browser.executeAsync((url, done) => {
    const directives = [];
    document.addEventListener("securitypolicyviolation", (event) => {
      if (directives.push(event.effectiveDirective.split("-")[0]) === 3) done(directives.sort());
    });
    fetch(url).catch(() => {});
    new Image().src = url;
    document.body.append(Object.assign(document.createElement("script"), { textContent: "window.ran = true" }));
  }, `http://127.0.0.1:${server.address().port}/`);
  assert.deepEqual(blocked, ["connect", "img", "script"]);

  await app.browser.execute((port) => void (location.href = `http://127.0.0.1:${port}/`), server.address().port);
  await app.click("Open a folder");
  await app.find("#new-folder");
  assert.equal(connections, 0);
});
