// Makes the manual's pictures from the real window, with the demo's project and scripted agents. `make pictures` runs it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { PNG } from "pngjs";
import { setUp } from "../tests/window/harness/index.js";
import { DIALOG, FILE, LIST, openFile, REVIEW } from "../tests/window/harness/review.js";
import { xdotool } from "../tests/window/harness/terminal.js";

const DEMO = path.join(import.meta.dirname, "../assets/demo");
const PICTURES = path.join(import.meta.dirname, "../docs/guide/pictures");
const SESSIONS = "nav[aria-label=Sessions]";

const app = await setUp();
try {
  sh(app.home, "git config --global user.name Ann; git config --global user.email ann@example.com");
  const [demo, worktree] = await startDemo();
  await startSession("survey", "Clean the export", "echo id,answer > answers.csv", "idle");
  await startSession("website", "Fix broken links", "true", "blocked");
  await app.open(demo);
  await app.resize(1520, 890);

  await app.setTheme("dark");
  await app.terminalShows("Press Enter for a second task");
  await app.sees(/Add express delivery[^]*Ready to review[^]*Round up/, SESSIONS);
  await openFile(app, "quote.py");
  await app.sees("Decimal", FILE);
  await save("window");

  await app.press("Ctrl+Shift+X");
  await app.sees("Assertion weakened", LIST);
  await app.press("f");
  await app.sees("Ask the agent why", FILE);
  await save("review");
  await app.press("Ctrl+Shift+X");

  await app.setTheme("light");
  await openFile(app, "rates.csv");
  await app.sees("express", FILE);
  await save("table", REVIEW, 580);

  await app.belay(["revert", "config.json"], { cwd: demo });
  await app.typeInTerminal("Raise the weight limit to 31.5 kg\n");
  await app.sees("test_quote.py", LIST);
  await app.terminalShows("The limit is now 31.5 kg");
  await app.sees(/Add express delivery[^]*Ready to review[^]*Round up/, SESSIONS);
  await app.press("Ctrl+Shift+R", "t");
  await app.sees("Raise the weight limit", DIALOG);
  await save("timeline", DIALOG);
  await app.press("Escape");

  await app.command("Recently removed");
  await app.fill(`${DIALOG} input`, "rounding");
  await app.sees("to_cents", "[aria-label='Removed file']");
  await save("removed", DIALOG, 220);
  await app.press("Escape");

  await app.belay(["accept", "--all"], { cwd: worktree });
  await app.click("Round up", SESSIONS);
  await app.sees("All reviewed", REVIEW);
  await app.press("Ctrl+Shift+D");
  await app.sees(/round\(amount[^]*Commit, merge and finish/, DIALOG);
  await save("finish", DIALOG);
} finally {
  await app.stop();
}

function sh(cwd, script) {
  execFileSync("/bin/sh", ["-ec", script], { cwd, env: app.env });
}

/** Plays the demo in the home folder, so that no temporary folder's name shows. Gives its folder and a worktree's. */
async function startDemo() {
  const [cwd, script] = [app.folder("parcel-rates"), app.folder("script")];
  fs.cpSync(DEMO, script, { recursive: true });
  fs.cpSync(path.join(DEMO, "before"), cwd, { recursive: true });
  sh(cwd, "git init -qb main; git add .; git commit -qm 'First version'");
  await app.belay(["new", cwd, "--title", "Add express delivery"]);
  app.agent("scripted-agent", `exec sh ${script}/agent.sh`);
  app.folder("../belay/agents", { "scripted-agent.toml": 'prompt_args = ["{prompt}"]\nstatus.line.idle = "^›"' });
  await app.belay(["start", "scripted-agent", "--prompt", "Add express delivery, and stop losing cents"], { cwd });

  const { workspace } = await app.json(["new", cwd, "--worktree", "--title", "Round up"]);
  await app.belay(["run", "--", "sed", "-i", "s/int(amount \\* 100)/round(amount * 100)/", "parcel/rounding.py"], {
    cwd: workspace,
  });
  return [cwd, workspace];
}

/** A session whose agent runs `script`, and then reports `state` by the status escape. */
async function startSession(folder, title, script, state) {
  const cwd = app.folder(folder, { "README.md": `# ${folder}\n` });
  await app.belay(["new", cwd, "--title", title]);
  const agent = app.script(`${folder}-agent`, `${script}; printf '\\033]7501;state=${state}\\007'; cat`);
  await app.belay(["start", "--", agent], { cwd });
}

/** Saves the page, or one element of it down to `maxHeight`. */
async function save(name, selector = "html", maxHeight = Infinity) {
  // Where it brings up no tooltip.
  xdotool(app, "mousemove", "1", "1");
  const shot = await app.capture(`picture-${name}`);
  const window = PNG.sync.read(fs.readFileSync(shot));
  const { x, fromFoot, width, height } = await app.browser.execute(
    (element) => {
      const box = element.getBoundingClientRect();
      return { x: box.x, fromFoot: innerHeight - box.y, width: box.width, height: box.height };
    },
    await app.find(selector),
  );
  const picture = new PNG({ width: Math.floor(width), height: Math.min(Math.floor(height), maxHeight) });
  // The menu bar is above the page.
  PNG.bitblt(window, picture, Math.round(x), window.height - Math.round(fromFoot), picture.width, picture.height);
  // Flat colours and text pack best with no filter.
  const packed = PNG.sync.write(picture, { colorType: 2, filterType: 0, deflateStrategy: 0 });
  fs.mkdirSync(PICTURES, { recursive: true });
  fs.writeFileSync(path.join(PICTURES, `${name}.png`), packed);
}
