// The first snapshot against git, and the memory of the engine that took it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Sandbox } from "../window/harness/sandbox.js";
import { until } from "../window/harness/wait.js";
import { Samples } from "./samples.js";
import { copyTree } from "./tree.js";

const ROUNDS = 7;
const IDLE_MS = 5000;

export async function engineFigures() {
  const [git, belay, memory] = [new Samples("ms"), new Samples("ms"), new Samples("MB")];
  const holder = new Sandbox();
  let files;
  try {
    const tree = copyTree(path.join(holder.home, "tree"));
    // The first round warms the caches, and does not count.
    for (let round = 0; round <= ROUNDS; round++) {
      const [byGit, byBelay] = [await inSandbox(addWithGit, tree), await inSandbox(snapshotAndIdle, tree)];
      // A snapshot that passed over files would be no fair race.
      if (byBelay.files < byGit.files) throw new Error(`git took ${byGit.files} files, and Belay ${byBelay.files}.`);
      files = byGit.files;
      if (round === 0) continue;
      git.add(byGit.time);
      belay.add(byBelay.time);
      memory.add(byBelay.memory);
    }
  } finally {
    await holder.remove();
  }
  const ratio = belay.median / git.median;
  return [
    { title: `git add -A, ${files.toLocaleString("en")} files`, samples: git },
    { title: "First snapshot", samples: belay, goal: { text: `1× git, is ${ratio.toFixed(2)}×`, met: ratio <= 1 } },
    { title: "Idle engine", samples: memory, goal: memory.under(40) },
  ];
}

async function inSandbox(measure, tree) {
  const sandbox = new Sandbox();
  try {
    execFileSync("sync");
    return await measure(sandbox, tree);
  } finally {
    await sandbox.remove();
  }
}

function addWithGit(sandbox, tree) {
  const repository = { GIT_DIR: path.join(sandbox.root, "git"), GIT_WORK_TREE: tree, GIT_CONFIG_NOSYSTEM: "1" };
  const options = { cwd: tree, env: { ...sandbox.env, ...repository }, stdio: "pipe", maxBuffer: 256 << 20 };
  const git = (...args) => execFileSync("git", args, options).toString();
  git("init", "--quiet");
  const start = performance.now();
  git("add", "-A");
  const time = performance.now() - start;
  return { time, files: git("ls-files", "-z").split("\0").length - 1 };
}

async function snapshotAndIdle(sandbox, tree) {
  const start = performance.now();
  const report = await sandbox.belay(["new", tree]);
  const time = performance.now() - start;
  const files = Number(report.match(/protects ([\d,]+) files/)[1].replaceAll(",", ""));

  await sandbox.belay(["start", "shell"], { cwd: tree });
  await until(async () => (await sandbox.belay(["read"], { cwd: tree })).includes("$"), "the shell's prompt");
  const { pid } = await sandbox.json(["engine", "status"]);
  await sleep(IDLE_MS);
  const kibibytes = fs.readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").match(/^Rss:\s+(\d+) kB/m)[1];
  return { time, files, memory: (kibibytes * 1024) / 1e6 };
}
