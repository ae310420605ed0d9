// A project with a large `.git` and much ignored data, against git and against the same project without them.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { editsOf } from "./checkpoints.js";
import { agree, shell, withPeers } from "./race.js";
import { Samples } from "./samples.js";
import { copy, copyTree } from "./tree.js";

const MB = 1e6;
const ROUNDS = 3;
const TURNS = 60;
const FILES_PER_TURN = 10;
const GIT = "git -c user.name=bench -c user.email=bench -c gc.auto=0";
const STORED = "git for-each-ref; find data -type f -print0 | sort -z | xargs -0 cat | cksum";

export const extrasFigures = () =>
  withPeers(["sync", "xargs", "cksum"], async (sandbox) => {
    const place = (name, cwd) => ({ cwd, env: { ...sandbox.env, BELAY_HOME: path.join(sandbox.root, name) } });
    const plain = place("plain-store", copyTree(path.join(sandbox.home, "plain")));
    const heavy = place("heavy-store", copy(plain.cwd, path.join(sandbox.home, "heavy")));
    try {
      const files = addExtras(heavy);
      const figures = raceFirstTurns(heavy, path.join(sandbox.root, "git"));
      figures.push(...raceLaterTurns(heavy, plain, editsOf(files)));

      const before = shell(STORED, heavy).output;
      shell("belay run -- rm -rf .git data; belay revert .git data; git fsck --connectivity-only", heavy);
      agree("The repository and the data", shell(STORED, heavy).output, before);
      return figures;
    } finally {
      for (const each of [plain, heavy]) shell("belay engine stop --force", each);
    }
  });

/** Packs 500 MB of history, and writes 1 GB of data: 5,000 tables and five files that do not compress. */
function addExtras(project) {
  const write = (name, bytes) => fs.writeFileSync(path.join(project.cwd, name), bytes);
  write(".gitignore", "/data/\n");
  shell(`git init -q; git add -A; ${GIT} commit -qm source`, project);
  const files = shell("git ls-files -z", project).output.split("\0").slice(0, -1);
  for (let version = 0; version < 10; version++) {
    write("asset.bin", randomBytes(47 * MB));
    shell(`git -c core.compression=0 add asset.bin; ${GIT} commit -qm asset`, project);
  }
  shell(`git rm -q asset.bin; ${GIT} commit -qm tidy; git -c core.bigFileThreshold=10m repack -qad`, project);
  for (let table = 0; table < 5000; table++) {
    const folder = `data/${table % 50}`;
    fs.mkdirSync(path.join(project.cwd, folder), { recursive: true });
    const numbers = new Uint32Array(randomBytes(4 * 3400).buffer.slice(0, 4 * 3400));
    const row = (number, at) => `${table},${at},${number % 1e6},sensor-${number % 97},ok\n`;
    write(`${folder}/${table}.csv`, Array.from(numbers, row).join(""));
  }
  for (let model = 0; model < 5; model++) write(`data/model-${model}.bin`, randomBytes(100 * MB));
  return files;
}

/** Git is spared the `.git`, which it cannot store. The last round's store stays. */
function raceFirstTurns(heavy, gitFolder) {
  const [belay, git] = [new Samples("ms"), new Samples("ms")];
  const theirs = { ...heavy, env: { ...heavy.env, GIT_DIR: gitFolder, GIT_WORK_TREE: heavy.cwd } };
  for (let round = 0; round < ROUNDS; round++) {
    shell('belay engine stop --force; rm -rf "$BELAY_HOME" "$GIT_DIR"; git init --quiet; sync', theirs);
    git.add(shell("git add --all --force; git write-tree", theirs).time);
    shell('rm -rf "$GIT_DIR"; sync', theirs);
    belay.add(shell("belay new .; belay run -- true", heavy).time);
  }
  agree("What is left out", JSON.parse(shell("belay --json protect", heavy).output).length, 0);
  return [
    { title: "Until the first turn has run", samples: belay, goal: belay.against(git, 0.5) },
    { title: "  git add --force and write-tree", samples: git },
  ];
}

function raceLaterTurns(heavy, plain, edits) {
  const [withThem, without] = [new Samples("ms"), new Samples("ms")];
  shell("belay new .", plain);
  execFileSync("sync");
  for (let turn = 0; turn < TURNS; turn++) {
    const args = edits(FILES_PER_TURN);
    withThem.add(shell('belay run -- sed "$@"', { ...heavy, args }).time);
    without.add(shell('belay run -- sed "$@"', { ...plain, args }).time);
  }
  return [
    { title: "A later turn", samples: withThem, goal: withThem.against(without, 1.5) },
    { title: "  with no .git and no data", samples: without },
  ];
}
