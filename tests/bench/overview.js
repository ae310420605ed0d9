// The overview of a change to Go's own source, against difftastic on the same files.

import fs from "node:fs";
import path from "node:path";
import { agree, shell, withPeers } from "./race.js";
import { Samples } from "./samples.js";
import { TREE } from "./tree.js";

const FILES = 50;
const CHANGED_LINES_PER_FILE = 100;
const ROUNDS = 7;
/** Ten times the change may cost this many times as much. */
const DEARER = 10;

/** The top-level function that is nearest to this many lines long, as its first line and its length. */
function functionOf(lines, length) {
  const starts = lines.flatMap((line, at) => (/^func .*\{$/.test(line) ? at : []));
  const all = starts.map((start) => [start, lines.indexOf("}", start) + 1 - start]).filter(([, count]) => count > 2);
  return all.sort((a, b) => Math.abs(a[1] - length) - Math.abs(b[1] - length))[0];
}

/** Files of 300 to 700 lines, from all over the tree. */
function sources(count) {
  const root = fs.realpathSync(path.join(TREE, "src"));
  const names = fs.readdirSync(root, { recursive: true }).filter((name) => /(?<!_test)\.go$/.test(name));
  const texts = names
    .sort()
    .filter((name) => !name.includes("testdata") && fs.statSync(path.join(root, name)).isFile())
    .map((name) => fs.readFileSync(path.join(root, name), "utf8"))
    .filter((text) => !text.includes("DO NOT EDIT"))
    .map((text) => text.split("\n"))
    .filter((lines) => lines.length >= 300 && lines.length <= 700 && functionOf(lines, 0));
  return Array.from({ length: count }, (_, at) => texts[Math.floor((at * texts.length) / count)]);
}

/** Each file hands a function to the next, and gets a renamed name, some reindented lines and some real edits. */
function change(files) {
  const rest = files.map((lines) => [...lines]);
  const moved = rest.map((lines) => lines.splice(...functionOf(lines, 22)));
  return rest.map((lines, index) => {
    const edit = (pattern, most, replacement) => {
      const places = lines.flatMap((line, at) => (pattern.test(line) ? at : []));
      for (const at of places.slice(0, most)) lines[at] = lines[at].replace(new RegExp(pattern, "g"), replacement);
    };
    edit(/\berr\b/, 12, "failure");
    edit(/^\t(?=\w.*[^,]$)/, 12, "    ");
    edit(/(?<=^\t\t.*) (==|!=|<|>) /, 6, " >= ");
    const added = Array.from({ length: 11 }, (_, at) => `const limit${index}x${at} = ${index * at}`);
    return [...lines, ...moved.at(index - 1), ...added, ""];
  });
}

function race(sandbox, count, rounds) {
  const old = sources(count);
  const [before, after] = Object.entries({ old, new: change(old) }).map(([side, files]) => {
    const named = files.map((lines, at) => [`part${at % 10}/file${at}.go`, lines.join("\n")]);
    return sandbox.folder(`${side}${count}`, Object.fromEntries(named));
  });
  const place = { cwd: sandbox.folder(`project${count}`), env: sandbox.env, args: [before, after] };
  shell('cp -r "$1"/. .; belay new .; belay run -- cp -r "$2"/. .', place);
  const hunks = JSON.parse(shell("belay diff --json", place).output).flatMap((file) => file.hunks);
  const changed = hunks.reduce((sum, hunk) => sum + hunk.old_lines + hunk.new_lines, 0);
  if (changed < count * CHANGED_LINES_PER_FILE) throw new Error(`Only ${changed} lines have changed.`);

  const [belay, difft] = [new Samples("ms"), new Samples("ms")];
  for (let round = 0; round < rounds; round++) {
    // A new engine has no overview in its cache.
    shell("belay engine stop --force; belay changes", place);
    const ours = shell("belay overview --json", place);
    const { read, groups } = JSON.parse(ours.output);
    const places = [...read, ...groups.flatMap((group) => group.places)];
    const placed = places.reduce((sum, { lines }) => sum + lines, 0);
    agree("The number of changed lines", placed, changed);
    agree("The kinds of group", [...new Set(groups.map(({ kind }) => kind))].join(), "moved,repeated,formatting");
    belay.add(ours.time);
    if (count === FILES) difft.add(shell('difft --color never "$@"', place).time);
  }
  return { belay, difft, changed: changed.toLocaleString("en") };
}

export function overviewFigures() {
  return withPeers(["difft"], (sandbox) => {
    const [usual, large] = [race(sandbox, FILES, ROUNDS), race(sandbox, FILES * 10, 3)];
    return [
      { title: `Overview of ${usual.changed} lines`, samples: usual.belay, goal: usual.belay.under(200) },
      { title: "  difftastic", samples: usual.difft, goal: usual.belay.against(usual.difft, 0.5) },
      { title: `  ${large.changed} lines`, samples: large.belay, goal: large.belay.against(usual.belay, DEARER) },
    ];
  });
}
