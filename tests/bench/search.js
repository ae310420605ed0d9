// Search over a long record, which is written through the hooks as agents would write it.

import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { until } from "../window/harness/wait.js";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";
import { installStopwatch, inWindow } from "./stopwatch.js";

const MESSAGES = 100_000 * SCALE;
const SESSIONS = Math.ceil(MESSAGES / 10_000);
const MESSAGES_PER_TURN = 100;
const FILES_PER_TURN = 10;
const ROUNDS = 9;
const DOCS = path.join(import.meta.dirname, "../../docs/reference");
const CHINESE = [..."的一是在不了有和人这中大为上个我以要他时来用们生到作地于出就分对成会可发动价格文件修改测试"];

const QUERIES = {
  "one letter": "e",
  "a common word": "snapshot",
  "a rare word": "Zanzibar",
  "an absent phrase": "a change that the agent made",
  "common words only": "and the of the and the in the",
  "Chinese, 1 character": "价",
  "Chinese, 2 characters": "价格",
  "a path": "part3/file7",
};

export function searchFigures() {
  return inWindow(async (app) => {
    const sentence = sentences();
    for (let number = 0; number < SESSIONS; number++) await fillSession(app, number, sentence);
    const { kind } = (await app.json(["search", "zanzibar"])).at(-1);
    if (kind !== "prompt") throw new Error("The first prompt was not found.");

    const figures = [];
    for (const [name, query] of Object.entries(QUERIES)) figures.push(await timeSearch(app, name, query));
    const size = new Samples("MB");
    size.add((await app.json(["gc"])).bytes / 1e6);
    return [
      ...figures,
      { title: `Store, ${MESSAGES.toLocaleString("en")} messages`, samples: size },
      await timeTranscript(app),
    ];
  });
}

/** The whole command, from its start to its exit. */
async function timeSearch(app, name, query) {
  const samples = new Samples("ms");
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    await app.belay(["search", "--json", query]);
    samples.add(performance.now() - start);
  }
  return { title: `Search, ${name}`, samples, goal: samples.under(50) };
}

/** From the click until the last turn's changes are painted. */
async function timeTranscript(app) {
  await app.open(app.folder("project0"));
  await app.find("main [aria-pressed]");
  await app.browser.execute(installStopwatch);
  const samples = new Samples("ms");
  for (let round = 0; round < ROUNDS; round++) {
    samples.add(
      await app.browser.executeAsync((done) => {
        const start = performance.now();
        window
          .whenPainted({ "[aria-label=Transcript] [data-index]:last-child": "files changed" })
          .then(() => done(performance.now() - start));
        document.querySelector("main [aria-pressed]").click();
      }),
    );
    await app.click("Transcript", "main");
  }
  return { title: `Transcript, ${(MESSAGES / SESSIONS).toLocaleString("en")} messages`, samples };
}

/** The manual's words at their own frequencies, 200 characters on average, and every tenth sentence in Chinese. */
function sentences() {
  const manuals = fs.readdirSync(DOCS).filter((name) => name.endsWith(".md"));
  const words = manuals.flatMap((name) => fs.readFileSync(path.join(DOCS, name), "utf8").split(/\s+/));
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
  const some = (pieces) => Array.from({ length: 5 + below(65) }, () => pieces[below(pieces.length)]);
  return () => (below(10) === 0 ? some(CHINESE).join("") : some(words).join(" "));
}

async function fillSession(sandbox, number, sentence) {
  const cwd = sandbox.folder(`project${number}`);
  const told = path.join(sandbox.home, `endpoint${number}`);
  await sandbox.belay(["new", cwd]);
  const agent = `printf '%s\\n%s' "$BELAY_HOOK_SOCKET" "$BELAY_TOKEN" > "$0.new"; mv "$0.new" "$0"; cat`;
  await sandbox.belay(["start", "--", "sh", "-c", agent, told], { cwd });
  await until(() => fs.existsSync(told), "the agent to start");
  const [socket, token] = fs.readFileSync(told, "utf8").split("\n");
  const report = (hook_event_name, fields) =>
    new Promise((resolve, reject) => {
      const connection = net.connect(socket).on("error", reject).on("close", resolve).resume();
      connection.end(`${token}\n${JSON.stringify({ hook_event_name, ...fields })}`);
    });

  for (let turn = 0; turn < MESSAGES / SESSIONS / MESSAGES_PER_TURN; turn++) {
    await report("UserPromptSubmit", { prompt: number + turn === 0 ? "Go to Zanzibar" : sentence() });
    for (let call = 2; call < MESSAGES_PER_TURN; call++) {
      await report("PreToolUse", { tool_name: "Bash", tool_input: { command: sentence() } });
    }
    const files = Array.from({ length: FILES_PER_TURN }, (_, at) => [`src/part${turn % 20}/file${at}.js`, `${turn}\n`]);
    sandbox.folder(`project${number}`, Object.fromEntries(files));
    await report("Stop", { last_assistant_message: sentence() });
  }
  await sandbox.belay(["stop"], { cwd });
}
