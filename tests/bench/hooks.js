// What hooks cost an agent, and how soon its status shows.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../window/harness/index.js";
import { Samples } from "./samples.js";
import { installStopwatch, inWindow } from "./stopwatch.js";
import { copyTree } from "./tree.js";

const TURNS = 20;
/** An agent waits at least this long for its model. */
const PAUSE_MS = 150;
const SESSIONS = "nav[aria-label=Sessions]";

export function hooksFigures() {
  return inWindow(async (app) => {
    const agent = await startAgent(app);
    const [plain, prompt, edit, stop, byHook, bySignal] = Array.from({ length: 6 }, () => new Samples("ms"));
    const timed = async (samples, event, fields) => {
      await sleep(PAUSE_MS);
      samples.add(agent.timeHook(event, fields));
    };
    for (let turn = 0; turn < TURNS; turn++) {
      const write = { tool_name: "Write", tool_input: { file_path: "notes.txt" } };
      await timed(prompt, "UserPromptSubmit", { prompt: `Turn ${turn}` });
      await timed(plain, "PreToolUse", { tool_name: "Bash", tool_input: { command: "make test" } });
      agent.hook("PreToolUse", write);
      fs.appendFileSync(path.join(agent.folder, "notes.txt"), `${turn}\n`);
      await timed(edit, "PostToolUse", write);
      await timed(stop, "Stop", { last_assistant_message: "Done." });
    }

    await app.open();
    await app.sees("Ready to review", SESSIONS);
    await app.browser.execute(installStopwatch);
    for (let turn = 0; turn < TURNS; turn++) {
      byHook.add(await timeStatus(app, "Working", () => agent.hook("UserPromptSubmit", { prompt: "Go" })));
      bySignal.add(await timeStatus(app, "Needs you", () => agent.signal("blocked")));
      bySignal.add(await timeStatus(app, "Ready to review", () => agent.signal("done")));
    }
    return [
      { title: "Hook with no snapshot", samples: plain, goal: plain.under(10) },
      { title: "  with a turn's first", samples: prompt },
      { title: "  with one edited file's", samples: edit },
      { title: "  with a turn's last", samples: stop },
      { title: "Hook to status in window", samples: byHook, goal: byHook.under(200) },
      { title: "Signal to status in window", samples: bySignal, goal: bySignal.under(200) },
    ];
  });
}

/** An agent on the whole tree. It hands over its variables and its terminal, so that its part is played from here. */
async function startAgent(app) {
  const folder = copyTree(path.join(app.home, "tree"));
  const [variables, output] = ["variables", "output"].map((name) => path.join(app.home, name));
  await app.belay(["new", folder]);
  const script = `mkfifo ${output}; echo "$BELAY_HOOK_SOCKET $BELAY_TOKEN" > ${variables}; exec cat ${output}`;
  await app.belay(["start", "--", "sh", "-c", script], { cwd: folder });
  const written = await until(() => fs.existsSync(variables) && fs.readFileSync(variables, "utf8").trim());
  const [BELAY_HOOK_SOCKET, BELAY_TOKEN] = written.split(" ");
  const terminal = fs.openSync(output, "w");
  const env = { BELAY_HOOK_SOCKET, BELAY_TOKEN };
  const belay = path.join(app.programs, "belay");
  const report = (hook_event_name, fields) => ({
    env,
    input: JSON.stringify({ hook_event_name, cwd: folder, ...fields }),
  });
  return {
    folder,
    hook: (...what) => execFileSync(belay, ["hook"], report(...what)),
    /** By a shell, since forking this large process takes milliseconds whatever it then runs. */
    timeHook(...what) {
      const script = 'start=$EPOCHREALTIME; "$0" hook; echo $start $EPOCHREALTIME';
      const [start, end] = String(execFileSync("/bin/bash", ["--norc", "-c", script, belay], report(...what))).split(
        " ",
      );
      return (end - start) * 1000;
    },
    signal: (state) => fs.writeSync(terminal, `\x1b]7501;state=${state}\x07`),
  };
}

async function timeStatus(app, text, cause) {
  await app.browser.execute((expected) => void (window.shownAt = window.whenPainted(expected).then(Date.now)), {
    [SESSIONS]: text,
  });
  await sleep(PAUSE_MS);
  const start = Date.now();
  cause();
  // WebDriver is left alone meanwhile, so that it takes no time from the window.
  await sleep(2 * PAUSE_MS);
  return (await app.browser.executeAsync((done) => window.shownAt.then(done))) - start;
}
