// `belay commit` against `git add` and `git commit` of the same change, in a twin of its folder.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { agree, shell, withPeers } from "./race.js";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";

const LARGE = 5000 * SCALE;
const FILTERED = 1000 * SCALE;
const ACCEPTS = 1000;
const DEARER = 3;
/** Long enough for the engine to take in the last step, and for git to trust the files' times. */
const SETTLE_MS = 1500;

const code = (number) => Array.from({ length: 100 }, (_, line) => `let value${line} = ${number};\n`).join("");
const entry = (_, number) => [`part${Math.floor(number / 50)}/file${number}.js`, code(number)];
const tree = (count) => Object.fromEntries(Array.from({ length: count }, entry));
const many = (count) => count.toLocaleString("en");

export async function commitFigures() {
  const figures = [];
  for (const measure of [largeThenSmall, filtered, afterAccepts]) figures.push(...(await withPeers([], measure)));
  return figures;
}

/** Two repositories with these files committed, of which Belay has a session in one. */
function twins(sandbox, files, prepare = "true") {
  const [ours, theirs] = ["ours", "theirs"].map((name) => ({ cwd: sandbox.folder(name, files), env: sandbox.env }));
  // Upkeep would go on in the background of whatever is timed next.
  const settings = "git config user.name Ada; git config user.email ada@example.com; git config gc.auto 0";
  for (const place of [ours, theirs])
    shell(`git init -q; ${settings}; ${prepare}; git add .; git commit -qm Start`, place);
  shell("belay new .", ours);
  return { ours, theirs };
}

/** Each round makes the change that `script(round)` gives, has `accept` accept it, and times both commits. */
async function race(title, { ours, theirs }, rounds, script, accept = () => shell("belay accept --all", ours)) {
  const [belay, git] = [new Samples("ms"), new Samples("ms")];
  for (let round = 0; round < rounds; round++) {
    shell('belay run -- sh -c "$1"', { ...ours, args: [script(round)] });
    shell(script(round), theirs);
    accept();
    execFileSync("sync");
    await sleep(SETTLE_MS);
    git.add(shell("git add -A; git commit -qm Work", theirs).time);
    belay.add(shell("belay commit -m Work", ours).time);
    const [one, other] = [ours, theirs].map(
      (place) => shell("git rev-parse 'HEAD^{tree}'; git status -s", place).output,
    );
    agree(title, one, other);
  }
  return [
    { title, samples: belay, goal: belay.against(git, DEARER) },
    { title: "  git add, git commit", samples: git },
  ];
}

const editing = (files) => (round) => `sed -i '51s|$| // ${round}|' ${files}`;

async function largeThenSmall(sandbox) {
  const places = twins(sandbox, tree(LARGE));
  return [
    ...(await race(`Commit ${many(LARGE)} files`, places, 3, editing("*/*.js"))),
    ...(await race("Then commit one", places, 7, editing("part0/file0.js"))),
  ];
}

function filtered(sandbox) {
  const filter = `git config filter.shout.clean 'tr a-z A-Z'; git config filter.shout.smudge 'tr A-Z a-z'`;
  const places = twins(sandbox, { ...tree(FILTERED), ".gitattributes": "*.js filter=shout\n" }, filter);
  return race(`Commit ${many(FILTERED)} filtered files`, places, 3, editing("*/*.js"));
}

function afterAccepts(sandbox) {
  const line = (_, at) => `${createHash("sha256").update(String(at)).digest("hex").slice(0, 49)}\n`;
  const places = twins(sandbox, { "large.txt": Array.from({ length: 4 * ACCEPTS }, line).join("") });
  const acceptEach = () => {
    const [{ hunks }] = JSON.parse(shell("belay --json diff", places.ours).output);
    agree("The hunks", hunks.length, ACCEPTS);
    shell('for id; do belay accept --id "$id"; done', { ...places.ours, args: hunks.map(({ id }) => id) });
  };
  return race(
    `Commit after ${many(ACCEPTS)} accepts`,
    places,
    3,
    (round) => `sed -i '0~4s/^./${"XYZ"[round]}/' large.txt`,
    acceptEach,
  );
}
