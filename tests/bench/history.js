// What taking work back costs, and whether a long history slows anything down.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Sandbox } from "../window/harness/sandbox.js";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";
import { installStopwatch, inWindow, LIST, timeSwitch } from "./stopwatch.js";

const ROUNDS = 7;
const REVERTED_FILES = 1000 * SCALE;
const TURNS = 500;
const FILES_PER_TURN = 10 * SCALE;
const EARLY_TURN = 10;
const TIMED_TURNS = 100;
/** How much dearer a late turn may be than an early one, which leaves room for noise. */
const DEARER = 1.5;
const LINE_TURNS = 150;
const ACCEPTS = 1000;

const fileName = (number) => `part${Math.floor(number / 50)}/file${number}.js`;
const code = (number) => Array.from({ length: 100 }, (_, line) => `let value${line} = ${number};\n`).join("");
const tree = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [fileName(at), code(at)]));

export async function historyFigures() {
  const costs = [...(await inSandbox(measureLineTurns)), ...(await inSandbox(measureAccepts))];
  return [await inSandbox(measureReverts), await inWindow(measureList), ...(await compareTurns()), ...costs];
}

async function inSandbox(measure) {
  const sandbox = new Sandbox();
  try {
    return await measure(sandbox);
  } finally {
    await sandbox.remove();
  }
}

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** `edit(paths)` is a turn that gives one line of each file a text it never had. */
async function startSession(sandbox, title, files) {
  const cwd = sandbox.folder(title, files);
  await sandbox.belay(["new", cwd, "--title", title]);
  let turns = 0;
  const edit = (paths) => sandbox.belay(["run", "--", "sed", "-i", `51s|;.*|; // ${++turns}|`, ...paths], { cwd });
  return { cwd, edit };
}

async function measureReverts(sandbox) {
  const [files, samples] = [tree(REVERTED_FILES), new Samples("ms")];
  const { cwd, edit } = await startSession(sandbox, "reverted", files);
  const isAsBefore = (file) => fs.readFileSync(path.join(cwd, file), "utf8") === files[file];
  const paths = Object.keys(files);
  for (let round = 0; round < ROUNDS; round++) {
    await edit(paths);
    if (paths.some(isAsBefore)) throw new Error("The turn did not change every file.");
    execFileSync("sync");
    samples.add(await timed(() => sandbox.belay(["revert", "--all"], { cwd })));
    if (!paths.every(isAsBefore)) throw new Error("The revert did not put every file back.");
  }
  return { title: `Revert ${REVERTED_FILES.toLocaleString("en")} files`, samples, goal: samples.under(2000) };
}

async function measureList(app) {
  const files = tree(TURNS * FILES_PER_TURN);
  const paths = Object.keys(files);
  const small = await startSession(app, "small", { "small.js": code(0) });
  await small.edit(["small.js"]);
  const { cwd, edit } = await startSession(app, "large", files);
  for (let at = 0; at < paths.length; at += FILES_PER_TURN) await edit(paths.slice(at, at + FILES_PER_TURN));
  const [pending, turns] = [(await app.json(["changes"], { cwd })).length, (await app.json(["log"], { cwd })).length];
  if (pending !== paths.length || turns !== TURNS) throw new Error(`There are ${turns} turns and ${pending} files.`);

  const samples = new Samples("ms");
  for (let round = 0; round < ROUNDS; round++) {
    await app.open(small.cwd);
    // With no pause in the input, the window does not build the large one ahead.
    await app.browser.execute(() => void setInterval(() => dispatchEvent(new KeyboardEvent("keydown")), 100));
    await app.sees("small.js", LIST);
    await app.browser.execute(installStopwatch);
    await sleep(1000);
    if (await app.browser.execute(() => document.querySelector("[data-behind]") !== null)) {
      throw new Error("The list was built before it was asked for.");
    }
    samples.add(await timeSwitch(app, "large", { [LIST]: "file0.js" }));
    // The next window must not begin by showing the large one.
    await timeSwitch(app, "small", { [LIST]: "small.js" });
    await sleep(300);
    await app.close();
  }
  return { title: `List, ${TURNS} turns, ${pending.toLocaleString("en")} files`, samples, goal: samples.under(200) };
}

function compareTurns() {
  return inSandbox((young) =>
    inSandbox(async (old) => {
      const [early, late] = [await ageUntil(young, EARLY_TURN), await ageUntil(old, TURNS)];
      execFileSync("sync");
      for (let round = 0; round < TIMED_TURNS; round++) {
        for (const { turn, time } of [early, late]) time.add(await timed(turn));
      }
      for (const { size, before, growth } of [early, late]) growth.add(((await size()) - before) / TIMED_TURNS / 1000);
      return [...compare("Small turn", early.time, late.time), ...compare("Store growth", early.growth, late.growth)];
    }),
  );
}

/** A session in a store of its own, whose next turn has that number. */
async function ageUntil(sandbox, number) {
  const { edit } = await startSession(sandbox, "aged", tree(100));
  const turn = () => edit([fileName(0)]);
  for (let done = 1; done < number; done++) await turn();
  const size = async () => (await sandbox.json(["gc"])).bytes;
  return { turn, size, before: await size(), time: new Samples("ms"), growth: new Samples("kB") };
}

function compare(title, early, late) {
  const ratio = late.median / early.median;
  const goal = { text: `${DEARER}×, is ${ratio.toFixed(2)}×`, met: ratio <= DEARER };
  return [
    { title: `${title}, from turn ${EARLY_TURN}`, samples: early },
    { title: `  from turn ${TURNS}`, samples: late, goal },
  ];
}

/** Lines of 50 bytes, which compress no better than by half. A turn changes every `period`th of them. */
async function startPending(sandbox, lines, period, prepare = () => {}) {
  const line = (_, at) => `${createHash("sha256").update(String(at)).digest("hex").slice(0, 49)}\n`;
  const text = Array.from({ length: lines }, line).join("");
  const cwd = sandbox.folder("pending", { "large.txt": text });
  prepare(cwd);
  await sandbox.belay(["new", cwd]);
  const turn = (script) => sandbox.belay(["run", "--", "sed", "-i", script, "large.txt"], { cwd });
  await turn(`0~${period}s/^./X/`);
  const [{ hunks }] = await sandbox.json(["diff"], { cwd });
  if (hunks.length !== lines / period) throw new Error(`There are ${hunks.length} hunks.`);
  return { cwd, turn, hunks };
}

async function measureLineTurns(sandbox) {
  const { cwd, turn } = await startPending(sandbox, 40_000, 2);
  for (let number = 1; number <= LINE_TURNS; number++) await turn(`${number * 250}s/^./Y/`);
  await sandbox.belay(["restore", "--turn", "0", "--dry-run"], { cwd });
  return costs(sandbox, `${LINE_TURNS} turns, 20,000 hunks`);
}

async function measureAccepts(sandbox) {
  const sh = (cwd, script) => execFileSync("sh", ["-ec", script], { cwd, env: sandbox.env, encoding: "utf8" });
  const start =
    "git init -q; git config user.name Ada; git config user.email ada@example.com; git add .; git commit -qm Start";
  const { cwd, hunks } = await startPending(sandbox, 4 * ACCEPTS, 4, (cwd) => sh(cwd, start));
  for (const { id } of hunks) await sandbox.belay(["accept", "--id", id], { cwd });
  if ((await sandbox.json(["changes"], { cwd })).length > 0) throw new Error("Not every hunk was accepted.");
  const commit = new Samples("ms");
  commit.add(await timed(() => sandbox.belay(["commit", "-m", "Mark the lines"], { cwd })));
  if (sh(cwd, "git status --porcelain") !== "") throw new Error("Not every hunk was committed.");
  const title = `${ACCEPTS.toLocaleString("en")} accepts, commit`;
  return [...(await costs(sandbox, title)), { title: "  the commit", samples: commit }];
}

/** The engine's memory at its peak, and the store with its log, before any clean-up. */
async function costs(sandbox, title) {
  const [memory, store] = [new Samples("MB"), new Samples("MB")];
  const { pid } = await sandbox.json(["engine", "status"]);
  memory.add((fs.readFileSync(`/proc/${pid}/status`, "utf8").match(/^VmHWM:\s+(\d+) kB/m)[1] * 1024) / 1e6);
  const size = (name) => fs.statSync(path.join(sandbox.env.BELAY_HOME, name)).size;
  store.add((size("belay.db") + size("belay.db-wal")) / 1e6);
  return [
    { title: `${title}: memory`, samples: memory, goal: memory.under(100) },
    { title: "  store", samples: store, goal: store.under(15) },
  ];
}
