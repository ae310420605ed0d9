// Matching against 1,000 skills, and the tokens that a session sends against loading them all.

import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import readline from "node:readline";
import { Sandbox } from "../window/harness/sandbox.js";
import { until } from "../window/harness/wait.js";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";

const SKILLS = 1000 * SCALE;
const ROUNDS = 101;
const MESSAGES = 20;
const DOCS = path.join(import.meta.dirname, "../../docs/reference");
const AGENT = String.raw`stty raw -echo; printf '\033[?2004hready\r\n'; tee ~/received`;

export async function capabilitiesFigures() {
  const sandbox = new Sandbox();
  try {
    const { skills, task } = invent();
    const cwd = sandbox.folder("project", Object.fromEntries(skills.map(({ file, text }) => [file, text])));
    await sandbox.belay(["new", cwd]);
    await sandbox.belay(["capabilities", "approve"], { cwd });
    const { call, close } = await connect(sandbox);
    const time = async (title, wait) => {
      const samples = new Samples("ms");
      for (let round = 0; round < ROUNDS; round++) {
        const params = { folder: cwd, text: task(SKILLS), path: null, wait };
        const start = performance.now();
        const { matches } = await call("match_capabilities", params);
        if (round > 0) samples.add(performance.now() - start);
        if (matches.length === 0) throw new Error("A task did not match the skill that it names.");
      }
      return { title, samples };
    };
    const typing = await time(`Match, ${SKILLS.toLocaleString("en")} skills`, false);
    const figures = [{ ...typing, goal: typing.samples.under(5) }, await time("Match, after a look at each", true)];
    close();
    return [...figures, await countTokens(sandbox, cwd, skills, task)];
  } finally {
    await sandbox.remove();
  }
}

/** Headers of 30 words and bodies of 300 to 1,200, from the manual. A task has 40 words, and names one or two skills. */
function invent() {
  const manuals = fs.readdirSync(DOCS).filter((name) => name.endsWith(".md"));
  const words = manuals.flatMap((name) => fs.readFileSync(path.join(DOCS, name), "utf8").match(/\b[a-z]+\b/g));
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
  const some = (count) => Array.from({ length: count }, () => words[below(words.length)]).join(" ");
  const skills = Array.from({ length: SKILLS }, (_, number) => {
    const [name, about, body] = [`${some(1)}-kit${number}`, some(30), some(300 + below(900))];
    const header = `name: ${name}\ndescription: ${about}\nkeywords: topic${number}, 主题${number}`;
    return { name, about, body, file: `.agents/skills/${name}/SKILL.md`, text: `---\n${header}\n---\n${body}\n` };
  });
  const task = (among) =>
    `${some(20)} ${skills[below(among)].name} ${some(20)} ${below(2) ? `topic${below(among)}` : ""}`;
  return { skills, task };
}

/** What an agent receives beyond the messages themselves, when those draw on twelve of the skills. */
async function countTokens(sandbox, cwd, skills, task) {
  await sandbox.belay(["start", "--", sandbox.script("agent", AGENT)], { cwd });
  await until(async () => (await sandbox.belay(["read"], { cwd })).includes("ready"), "the agent to start");
  const tasks = Array.from({ length: MESSAGES }, () => task(12));
  for (const text of tasks) await sandbox.belay(["send", text], { cwd });
  const received = () => fs.readFileSync(path.join(sandbox.home, "received"), "utf8");
  await until(() => received().split("\r").length > MESSAGES, "every message");
  const tokens = (texts) => Math.ceil(texts.join("").length / 4);
  const sent = tokens([received()]) - tokens(tasks);
  const all = tokens(skills.map(({ body }) => body));
  const headers = tokens(skills.map(({ name, about }) => name + about));
  const [a, b, c] = [sent, all, headers].map((count) => count.toLocaleString("en"));
  return { title: `Tokens, ${MESSAGES} messages`, samples: `${a} sent; ${b} in every skill, ${c} in every header` };
}

/** A client of the engine's own protocol, as the window is, so that no process start is timed. */
async function connect(sandbox) {
  const socket = net.connect(path.join(sandbox.env.BELAY_HOME, "engine.sock"));
  const lines = readline.createInterface({ input: socket });
  const exchange = async (message) => {
    socket.write(`${JSON.stringify(message)}\n`);
    return JSON.parse((await once(lines, "line"))[0]);
  };
  const [hello] = await once(lines, "line");
  socket.write(`${hello}\n`);
  const call = async (method, params) => {
    const { reply, failure } = await exchange({ id: 1, method, params });
    if (failure) throw new Error(failure.error.message);
    return reply.value;
  };
  return { call, close: () => socket.destroy() };
}
