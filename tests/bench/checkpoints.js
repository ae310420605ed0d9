// Snapshots and turns on a real tree, against the git checkpoints that other tools take, and against jj.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { agree, shell, withPeers } from "./race.js";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";
import { copy, copyTree, unpackLinux } from "./tree.js";

const TURNS = 200;
const FILES_PER_TURN = 10;
const PROMPTS = 20;
const PROMPT_FLOOR_MS = 20;
/** Between a save and the next prompt. */
const PAUSE_MS = 150;
const CHECKPOINT = "git add -A; git write-tree";
const JJ_SNAPSHOT =
  "jj git init --no-colocate --config snapshot.max-new-file-size=0; jj util snapshot --config snapshot.max-new-file-size=0";
/** jj reads Linux's usr/include/.gitignore otherwise than git, and leaves out the three files there. */
const JJ_SLACK = 3;

export const goFigures = () => race(copyTree, SCALE > 1 ? 1 : 5);
export const linuxFigures = () => race(unpackLinux, 3);

/** Belay and git each have a copy of the tree, and the same edits are made in both. */
function race(makeTree, rounds) {
  return withPeers(["jj"], async (sandbox) => {
    const ours = { cwd: makeTree(path.join(sandbox.home, "ours")), env: sandbox.env };
    const cwd = copy(ours.cwd, path.join(sandbox.home, "theirs"));
    const theirs = { cwd, env: { ...sandbox.env, GIT_DIR: path.join(sandbox.root, "git"), GIT_WORK_TREE: cwd } };
    const { figures, files, firstTree } = raceFirstSnapshots(ours, theirs, rounds);
    const edits = editsOf(files);
    figures.push(...raceTurns(ours, theirs, edits));

    // Belay's own patch must lead from git's first checkpoint to its last.
    const lastTree = shell(CHECKPOINT, theirs).output;
    const scratch = { ...theirs, env: { ...theirs.env, GIT_INDEX_FILE: path.join(sandbox.root, "index") } };
    const input = shell("belay diff", ours).output;
    const patched = shell(`git read-tree ${firstTree.trim()}; git apply --cached; git write-tree`, {
      ...scratch,
      input,
    });
    agree("The last tree", patched.output, lastTree);

    figures.push(...compareSizes(ours, theirs));
    return [...figures, ...(await racePrompts(ours, theirs, edits))];
  });
}

/** Leaves the last round's store and repository in place. */
function raceFirstSnapshots(ours, theirs, rounds) {
  const [belay, git, jj] = [new Samples("ms"), new Samples("ms"), new Samples("ms")];
  const plain = { cwd: theirs.cwd, env: ours.env };
  const timed = (samples, script, place) => {
    execFileSync("sync");
    const { time, output } = shell(script, place);
    samples.add(time);
    return output;
  };
  let files, firstTree;
  for (let round = 0; round < rounds; round++) {
    shell('rm -rf "$GIT_DIR"; git init --quiet', theirs);
    firstTree = timed(git, CHECKPOINT, theirs);
    files = shell("git ls-files -z", theirs).output.split("\0").slice(0, -1);

    timed(jj, JJ_SNAPSHOT, plain);
    const byJj = Number(shell("jj file list --ignore-working-copy | wc -l; rm -rf .jj", plain).output);
    if (Math.abs(byJj - files.length) > JJ_SLACK) throw new Error(`jj has ${byJj} files, and git ${files.length}.`);

    shell('belay engine stop --force; rm -rf "$BELAY_HOME"', ours);
    const report = timed(belay, "belay new .", ours);
    // Belay also keeps small ignored files.
    const all = shell("find . -type f -o -type l | wc -l", ours).output;
    agree("The count of files", Number(report.match(/protects ([\d,]+) files/)[1].replaceAll(",", "")), Number(all));
  }
  const figures = [
    {
      title: `First snapshot, ${files.length.toLocaleString("en")} files`,
      samples: belay,
      goal: belay.against(git.median < jj.median ? git : jj, 0.5),
    },
    { title: "  git add and write-tree", samples: git },
    { title: "  jj", samples: jj },
  ];
  return { figures, files, firstTree };
}

/** Gives a function for the arguments of a `sed` that adds a line to each of some source files from all over the tree. */
export function editsOf(files) {
  const sources = files.filter((file) => /\.(c|go)$/.test(file) && !/testdata|testing|^arch\/.*\/boot/.test(file));
  let count = 0;
  return (wanted) => [
    "-i",
    "--follow-symlinks",
    `3a // Edit ${count}`,
    ...Array.from({ length: wanted }, () => sources[(++count * 7919) % sources.length]),
  ];
}

function raceTurns(ours, theirs, edits) {
  const [belay, git] = [new Samples("ms"), new Samples("ms")];
  execFileSync("sync");
  for (let turn = 0; turn < TURNS; turn++) {
    const args = edits(FILES_PER_TURN);
    git.add(shell(`${CHECKPOINT}; sed "$@"; ${CHECKPOINT}`, { ...theirs, args }).time);
    belay.add(shell('belay run -- sed "$@"', { ...ours, args }).time);
  }
  return [
    { title: `A turn that edits ${FILES_PER_TURN} files`, samples: belay, goal: belay.against(git, 0.5) },
    { title: "  a checkpoint before and after", samples: git },
  ];
}

/** By the files' lengths. Git's many small files take more than that on disk. */
function compareSizes(ours, theirs) {
  // This folds the log into the database. Nothing is old enough to expire.
  shell("belay gc", ours);
  const [belay, git] = [ours.env.BELAY_HOME, theirs.env.GIT_DIR].map((folder) => {
    const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
    const files = entries.filter((entry) => entry.isFile() && entry.name !== "reserve");
    const stats = files.map((file) => fs.statSync(path.join(file.parentPath, file.name)));
    const total = (bytes) => {
      const samples = new Samples("MB");
      samples.add(stats.reduce((sum, stat) => sum + bytes(stat), 0) / 1e6);
      return samples;
    };
    return { length: total((stat) => stat.size), onDisk: total((stat) => stat.blocks * 512) };
  });
  return [
    { title: `Store after ${TURNS} turns`, samples: belay.length, goal: belay.length.against(git.length, 1) },
    { title: "  git's repository", samples: `${git.length}, or ${git.onDisk} on disk` },
  ];
}

/** The user saves a file, and then an agent's prompt hook waits for a snapshot. */
async function racePrompts(ours, theirs, edits) {
  const [belay, git] = [new Samples("ms"), new Samples("ms")];
  const agent = spawn("belay", ["run", "--", "sh", "-c", 'echo "$BELAY_HOOK_SOCKET $BELAY_TOKEN"; cat'], ours);
  const [BELAY_HOOK_SOCKET, BELAY_TOKEN] = String((await once(agent.stdout, "data"))[0])
    .trim()
    .split(" ");
  const hook = (hook_event_name, fields) =>
    shell("belay hook", {
      env: { ...ours.env, BELAY_HOOK_SOCKET, BELAY_TOKEN },
      input: JSON.stringify({ hook_event_name, cwd: ours.cwd, ...fields }),
    });
  for (let prompt = 0; prompt < PROMPTS; prompt++) {
    hook("Stop");
    const args = edits(1);
    for (const place of [theirs, ours]) shell('sed "$@"', { ...place, args });
    await sleep(PAUSE_MS);
    belay.add(hook("UserPromptSubmit", { prompt: `Prompt ${prompt}` }).time);
    git.add(shell(CHECKPOINT, theirs).time);
  }
  agent.stdin.end();
  await once(agent, "exit");

  const turns = JSON.parse(shell("belay log --json", ours).output).filter((it) => it.prompt?.startsWith("Prompt"));
  agree("The count of prompts", turns.length, PROMPTS);
  for (const { number } of turns) {
    agree("What a prompt's turn changed", shell(`belay changes --json --turn ${number}`, ours).output.trim(), "[]");
  }
  const limit = Math.max(PROMPT_FLOOR_MS, git.median / 10);
  return [
    { title: "The snapshot at a turn's start", samples: belay, goal: belay.under(Number(limit.toFixed(1))) },
    { title: "  one checkpoint", samples: git },
  ];
}
