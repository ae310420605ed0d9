// Changes published packages with real tools, and lays each change out as SET/KIND/PACKAGE/{old,new}.
// The code crate's tests measure them. docs/development/testing.md has the method.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CACHE, PAIRS, release, run, spread } from "../warnings/releases.js";

const OUT = path.join(CACHE, "../overview");
const VENV = path.join(OUT, "venv");
const MOST_FILES = 30;
const MOST_BYTES = 100_000;

// The rules were tuned on the first set only. Each row ends with a formatter, and the extensions of the files to take.
const PACKAGES = {
  tuning: `
    pypi jinja2 2.10 black py
    pypi docutils 0.16 black py
    npm express 4.18.2 prettier js
    npm rxjs 6.6.7 prettier ts
    crate regex-syntax 0.5.6 rustfmt rs
    debian golang-github-gorilla-mux-dev bookworm gofmt go
    npm cordova-android 12.0.1 clang-format java
    npm bcrypt 5.1.1 clang-format cc`,
  "held-out": `
    pypi werkzeug 0.14.1 black py
    pypi pyparsing 3.0.9 black py
    pypi paramiko 2.4.1 black py
    npm fastify 4.25.0 prettier js
    npm ajv 8.12.0 prettier ts
    npm undici 6.6.0 prettier js
    crate toml 0.4.5 rustfmt rs
    crate itertools 0.7.8 rustfmt rs
    debian golang-github-spf13-cobra-dev bookworm gofmt go
    debian golang-github-sirupsen-logrus-dev bookworm gofmt go
    npm cordova-plugin-file 8.0.1 clang-format java
    npm edge-js 20.10.2 clang-format cs
    crate libz-sys 1.1.8 clang-format c
    npm nan 2.18.0 clang-format cc,h
    debian ruby-rack bookworm unexpand rb
    npm bats 1.11.0 unexpand bash`,
};

const FORMATTERS = {
  black: (files, cwd) => run(path.join(VENV, "bin/black"), ["--quiet", "--fast", ...files], cwd),
  prettier(files, cwd) {
    const program = path.join(release("npm", "prettier", "3.3.3"), "bin/prettier.cjs");
    run(process.execPath, [program, "--no-config", "--no-editorconfig", "--ignore-path=", "--write", ...files], cwd);
  },
  // Through its input, so that it does not look for the modules that a file names.
  rustfmt: (files, cwd) => filter(files, cwd, "rustfmt", ["--config-path", "/dev/null"]),
  gofmt(files, cwd) {
    // Published Go is already formatted, so the old side is given spaces for tabs and loses its alignment.
    filter(files, path.join(cwd, "../old"), "sed", ["-E", "/^\\s*\\/\\//!s/([^ \\t]) {2,}/\\1 /g; s/\\t/    /g"]);
    fs.cpSync(path.join(cwd, "../old"), cwd, { recursive: true });
    run("gofmt", ["-w", ...files], cwd);
  },
  // Indents with tabs, for the languages that have no formatter here.
  unexpand: (files, cwd) => filter(files, cwd, "unexpand", ["--first-only", "--tabs=2"]),
  "clang-format": (files, cwd) => run(path.join(VENV, "bin/clang-format"), ["--style=LLVM", "-i", ...files], cwd),
};

function filter(files, cwd, program, args) {
  for (const file of files.map((name) => path.join(cwd, name))) {
    const { status, stdout, error } = spawnSync(program, args, { input: fs.readFileSync(file) });
    if (error) throw error;
    if (status === 0) fs.writeFileSync(file, stdout);
  }
}

/** csplit cuts each file before its definitions. Runs of three stay, or go to one of three new files, in turn. */
function split(files, cwd) {
  for (const file of files) {
    const text = fs.readFileSync(path.join(cwd, file), "latin1");
    // What looks like a definition inside a block comment or a long string is not one.
    const lines = text.replace(/\/\*[^]*?\*\/|"""[^]*?"""/g, (block) => block.replaceAll("\n", "\n~")).split("\n");
    const start = /\.(java|cs|rb)$/.test(file) ? /^( {0,4}|\t)[\w@/#[]/ : /^[\w@/#]/;
    const starts = lines.flatMap((line, at) => (lines[at - 1]?.trim() === "" && start.test(line) ? at + 1 : []));
    const cuts = starts.filter((_, at) => at % 3 === 2);
    if (cuts.length < 2) continue;
    run("csplit", ["--quiet", "--prefix=piece", "--digits=4", file, ...cuts.map(String)], cwd);
    fs.writeFileSync(path.join(cwd, file), "");
    const pieces = fs.readdirSync(cwd).filter((name) => /^piece\d+$/.test(name));
    pieces.sort().forEach((piece, at) => {
      const name = at % 4 === 0 ? file : file.replace(/\.\w+$/, `.part${at % 4}$&`);
      fs.appendFileSync(path.join(cwd, name), fs.readFileSync(path.join(cwd, piece)));
      fs.rmSync(path.join(cwd, piece));
    });
  }
}

/** sed renames the three commonest names of more than one word. */
function rename(files, cwd) {
  const counts = new Map();
  const text = files.map((file) => fs.readFileSync(path.join(cwd, file), "latin1")).join("\n");
  for (const [name] of text.matchAll(/\b[a-zA-Z][a-z]+(_[a-z]|[A-Z][a-z])\w+/g)) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const names = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 3);
  run("sed", ["-i", "-E", `s/\\b(${names.map(([name]) => name).join("|")})\\b/\\1Renamed/g`, ...files], cwd);
}

/** The files of a package that have one of these extensions, by names without folders. */
function sources(root, extensions) {
  const isWanted = (file) => {
    const stat = fs.lstatSync(path.join(root, file));
    return extensions.test(file) && !/\.(d\.ts|min\.js)$/.test(file) && stat.isFile() && stat.size < MOST_BYTES;
  };
  const files = fs.readdirSync(root, { recursive: true }).sort().filter(isWanted);
  return new Map(files.map((file) => [file.replaceAll("/", "-"), path.join(root, file)]));
}

function lay(folder, old, next, change = () => {}) {
  if (fs.existsSync(folder)) return;
  const scratch = path.join(OUT, "scratch");
  fs.rmSync(scratch, { recursive: true, force: true });
  for (const [side, files] of Object.entries({ old, new: next })) {
    fs.mkdirSync(path.join(scratch, side), { recursive: true });
    for (const [name, file] of files) fs.writeFileSync(path.join(scratch, side, name), fs.readFileSync(file));
  }
  change([...old.keys()], path.join(scratch, "new"));
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  fs.renameSync(scratch, folder);
}

if (!fs.existsSync(path.join(VENV, "bin/black"))) {
  run("python3", ["-m", "venv", VENV]);
  run(path.join(VENV, "bin/pip"), ["install", "black==24.10.0", "clang-format==18.1.8"]);
}

for (const [set, rows] of Object.entries(PACKAGES)) {
  for (const row of rows.trim().split("\n")) {
    const [registry, name, version, formatter, extensions] = row.trim().split(" ");
    const all = sources(release(registry, name, version), new RegExp(`\\.(${extensions.replaceAll(",", "|")})$`));
    const files = new Map(spread([...all], MOST_FILES));
    const changes = { split, rename, "split-and-rename": (...args) => [rename, split].forEach((it) => it(...args)) };
    changes[formatter] = FORMATTERS[formatter];
    for (const [kind, change] of Object.entries(changes)) lay(path.join(OUT, set, kind, name), files, files, change);
  }
}

PAIRS.forEach(([registry, name, ...versions], at) => {
  const [old, next] = versions.map((version) => sources(release(registry, name, version), /\.(py|js|ts)$/));
  const isSame = (file) =>
    old.has(file) && next.has(file) && fs.readFileSync(old.get(file)).equals(fs.readFileSync(next.get(file)));
  const changed = [old, next].map((files) => [...files].filter(([file]) => !isSame(file)));
  if (changed[1].length > 0) lay(path.join(OUT, at % 3 === 0 ? "tuning" : "held-out", "release", name), ...changed);
});
