// Keeps one engine busy for a long time, and checks that it loses nothing and stops growing.
// docs/development/benchmarks.md gives the method.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { setMaxListeners } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { collectGarbage } from "../window/harness/garbage.js";
import { setUp } from "../window/harness/index.js";
import { Agent, installAgent } from "./agent.js";
import { Random } from "./random.js";
import { BigSnapshots } from "./snapshot.js";
import { printRow, summarise } from "./table.js";
import { sample, traces } from "./usage.js";
import { Verdicts } from "./verdicts.js";
import { visit } from "./window.js";

const MINUTES = Number(process.env.MINUTES || 30);
const SEED = process.env.SEED || "1";
const [AGENTS, WORKSPACES] = [20, 10];
const FLOOD_BYTES_A_MINUTE = 40e6;
const MOST_THINKING_MS = 40_000;
const VISIT_MS = 5000;
const VISITS_OF_A_BRIEF_WINDOW = 3;
const SAMPLE_MS = 1000;
/** Longer than anything that Belay puts off until after a turn. */
const SETTLING_MS = 15_000;
const IDLE_MS = Math.max(15_000, MINUTES * 4000);

const PERIODS = 10;
const PERIOD_MS = (MINUTES * 60_000) / PERIODS;
/** A home has one window at a time. It stays open through these periods, and comes and goes in the others. */
const LONG_WINDOW = { from: 2, to: 7 };
/** WebKit takes some seconds to give freed memory back. */
const SAMPLES_AFTER_A_COLLECTION = 10;
/** Each figure is compared between two periods with the same kind of work, and may grow by this much. */
const LEVELS = {
  memory: { periods: [1, 9], slack: (earlier) => earlier * 0.2 },
  threads: { periods: [1, 9], slack: () => 10 },
  descriptors: { periods: [1, 9], slack: () => 10 },
  children: { periods: [1, 9], slack: () => 3 },
  windowHolds: { periods: [4, 7], slack: (earlier) => earlier * 0.1 },
};

if (!(MINUTES >= 1)) {
  console.error("MINUTES must be 1 or more.");
  process.exit(2);
}

const app = await setUp();
const verdicts = new Verdicts();
const totals = { turns: 0, bytes: 0, decisions: 0, restarts: 0, windows: 0, filesShown: 0 };
const soak = { app, verdicts, totals };
const agents = [];
const stopping = new AbortController();
setMaxListeners(2 * AGENTS, stopping.signal);
let began, enginePid;

const elapsed = () => performance.now() - began;
const period = () => Math.floor(elapsed() / PERIOD_MS);
const goesOn = () => period() < PERIODS && !stopping.signal.aborted;
/** Never beyond the last period. */
const pause = (ms) =>
  sleep(Math.max(0, Math.min(ms, PERIODS * PERIOD_MS - elapsed())), null, { signal: stopping.signal }).catch(() => {});

// After Ctrl+C, the engine would otherwise live on with its agents.
process.on("exit", () => {
  spawnSync(path.join(app.programs, "belay"), ["engine", "stop", "--force"], { env: app.env });
  fs.rmSync(app.root, { recursive: true, force: true, maxRetries: 5 });
});

try {
  process.exitCode = (await run()) ? 0 : 1;
} finally {
  await Promise.all(agents.map((agent) => agent.detach()));
  await app.stop();
}

async function run() {
  console.log(`${AGENTS} agents in ${WORKSPACES} workspaces for ${MINUTES} minutes, with seed ${SEED}.\n`);
  const snapshots = await prepare();
  printRow();
  began = performance.now();
  const [rows, held] = await together([watchUsage(), useWindows(), takeSnapshots(snapshots), ...agents.map(keepBusy)]);
  for (const [index, megabytes] of held) rows[index].windowHolds = megabytes;
  for (const agent of agents) await verdicts.check("changes", () => agent.settle());
  await verdicts.check("idle", checkIdle);
  for (const figure of Object.keys(LEVELS)) await verdicts.check(figure, () => checkLevel(rows, figure));

  const { decisions, restarts, filesShown } = totals;
  const times = snapshots.times.map(({ took, slowest }) => `${Math.round(slowest)} of ${Math.round(took)} ms`);
  console.log(`\n${decisions} decisions, ${restarts} restarted terminals, ${filesShown} files opened in a window.`);
  console.log(`The slowest turn beside each big snapshot: ${times.join(", ")}.`);
  console.log(
    `The long window after a garbage collection: ${[...held.values()].map(Math.round).join(", then ")} MB.\n`,
  );
  return verdicts.print();
}

async function prepare() {
  installAgent(app);
  const snapshots = new BigSnapshots(app);
  for (let number = 0; number < AGENTS; number++) {
    const name = `agent${String(number).padStart(2, "0")}`;
    const workspace = path.join(app.home, `project${number % WORKSPACES}`);
    // So a workspace has hooks in both of its agents, in one or in neither.
    const hasHooks = number < 7 || (number >= 10 && number < 14);
    agents.push(new Agent(soak, { name, workspace, hasHooks, random: new Random(SEED, name) }));
  }
  for (const agent of agents) await agent.openSession();
  await snapshots.openSession();
  enginePid = (await app.json(["engine", "status"])).pid;
  await together(
    agents.slice(0, WORKSPACES).map(async (_, workspace) => {
      for (const agent of agents.filter((_, number) => number % WORKSPACES === workspace)) {
        await agent.start();
        await agent.work(0);
      }
    }),
  );
  return snapshots;
}

/** If one fails the others are stopped, and have ended before it throws. */
async function together(jobs) {
  try {
    return await Promise.all(jobs);
  } catch (error) {
    stopping.abort();
    await Promise.allSettled(jobs);
    throw error;
  }
}

async function keepBusy(agent) {
  while (goesOn()) {
    await pause(agent.random.below(MOST_THINKING_MS));
    const due = (FLOOD_BYTES_A_MINUTE / AGENTS) * (elapsed() / 60_000) - agent.flooded;
    await agent.work(agent.random.oneIn(4) || !goesOn() ? due : 0);
  }
}

/** Returns what the long window held at the end of the periods that are compared. */
async function useWindows() {
  const held = new Map();
  const random = new Random(SEED, "window");
  const isLong = () => period() >= LONG_WINDOW.from && period() <= LONG_WINDOW.to;
  while (goesOn()) {
    await app.close();
    await app.open();
    totals.windows++;
    for (let visits = 0; goesOn() && (isLong() || visits < VISITS_OF_A_BRIEF_WINDOW); visits++) {
      await visit(soak, random.pick(agents), random);
      await pause(VISIT_MS);
      const ended = LEVELS.windowHolds.periods.find((one) => one < period() && !held.has(one));
      if (ended !== undefined) held.set(ended, await weighWindow());
    }
  }
  return held;
}

/** Garbage swings a window's memory by more than a slow leak would add. */
async function weighWindow() {
  await collectGarbage(app);
  let least = Infinity;
  for (let count = 0; count < SAMPLES_AFTER_A_COLLECTION; count++) {
    await sleep(SAMPLE_MS);
    least = Math.min(least, sample(enginePid).windowMemory);
  }
  return least;
}

async function takeSnapshots(snapshots) {
  for (let next = 1; next < PERIODS; next += 2) {
    await pause((next + 0.25) * PERIOD_MS - elapsed());
    if (!stopping.signal.aborted) await verdicts.check("snapshot", () => snapshots.take());
  }
}

async function watchUsage() {
  const rows = [];
  while (rows.length < PERIODS && !stopping.signal.aborted) {
    const end = (rows.length + 1) * PERIOD_MS;
    rows.push(await watchUntil(end, String(Number((end / 60_000).toFixed(1)))));
  }
  return rows;
}

/** Prints and returns a row of the table. */
async function watchUntil(end, when) {
  const samples = [];
  do {
    samples.push({ ...sample(enginePid), at: elapsed() });
    await sleep(SAMPLE_MS);
  } while (elapsed() < end && !stopping.signal.aborted);
  const row = { ...summarise(samples), ...totals, when, output: totals.bytes / 1e6 };
  printRow(row);
  return row;
}

function checkLevel(rows, figure) {
  const { periods, slack } = LEVELS[figure];
  const [earlier, later] = periods.map((index) => rows[index][figure]);
  assert.ok(later <= earlier + slack(earlier), `It went from ${Math.round(earlier)} to ${Math.round(later)}.`);
}

/** The agents are still running, and a window is open. */
async function checkIdle() {
  await sleep(SETTLING_MS);
  const look = () => traces(enginePid, [app.env.BELAY_HOME, app.env.TMPDIR, app.home]);
  const before = new Set(look());
  await watchUntil(elapsed() + IDLE_MS, "idle");
  const news = look().filter((trace) => !before.has(trace));
  assert.ok(news.length === 0, news.slice(0, 3).join("; "));
}
