// What taking work back costs, and whether a long history slows anything down.

import { execFileSync } from "node:child_process";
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

const fileName = (number) => `part${Math.floor(number / 50)}/file${number}.js`;
const code = (number) => Array.from({ length: 100 }, (_, line) => `let value${line} = ${number};\n`).join("");
const tree = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [fileName(at), code(at)]));

export async function historyFigures() {
  return [await inSandbox(measureReverts), await inWindow(measureList), ...(await compareTurns())];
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
