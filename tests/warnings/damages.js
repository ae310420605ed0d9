// For each warning, its damage done to published files, by real tools where one does it.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CACHE, release, run, spread } from "./releases.js";

const CASES_FOR_A_TOOL = 20;

/** The release's own edit stays in, as an agent's would. */
function damaged(files, tools) {
  return Object.entries(tools).flatMap(([label, { suits = () => true, old, harm, mode }]) =>
    spread(
      files.filter((file) => file.new.length < 1 << 20 && suits(file.old.toString(), file)),
      CASES_FOR_A_TOOL,
    ).map((file) => ({
      name: `${label}/${file.name}`,
      old: old ? through(old, file.old) : file.old,
      new: harm ? through(harm, old ? through(old, file.new) : file.new) : file.new,
      mode,
    })),
  );
}

function through(tool, input) {
  if (typeof tool === "function") return tool(input);
  const { stdout, stderr, status } = spawnSync("sh", ["-c", tool], {
    input,
    maxBuffer: 1 << 28,
    env: { ...process.env, LC_ALL: "C.UTF-8" },
  });
  if (stdout.length === 0) throw new Error(`${tool} gave nothing, with status ${status}: ${stderr}`);
  return stdout;
}

const hasLines = (text) => text.split("\n").length > 3 && !text.includes("\r");
const isAccented = (text, file) => [text, file.new.toString()].every((each) => /[à-ÿ]/.test(each));
const named = (pattern) => (_, file) => pattern.test(file.name);
const share = (part) => (bytes) => bytes.subarray(0, Math.floor(bytes.length * part));

/** As models have been seen to write them. */
const PLACEHOLDERS = [
  "... rest of the code remains the same ...",
  "... existing code ...",
  "(rest of file unchanged)",
  "... other methods ...",
  "Keep the existing implementation",
  "[previous code unchanged]",
  "...",
  "remaining functions omitted for brevity",
  "TODO: rest of the implementation here",
  "<snip>",
  "same as above",
  "unchanged code here",
];

function elide(opener) {
  let turn = 0;
  return (bytes) => {
    const lines = bytes.toString().split("\n");
    const start = Math.floor(lines.length / 2);
    lines.splice(start, 15, `    ${opener} ${PLACEHOLDERS[turn++ % PLACEHOLDERS.length]}`);
    return lines.join("\n");
  };
}
const isCode = (pattern) => (text, file) => pattern.test(file.name) && file.new.toString().split("\n").length > 60;

const TOOLS = {
  "line-endings": {
    dos2unix: { suits: hasLines, old: "unix2dos -f", harm: "dos2unix -f" },
    unix2dos: { suits: hasLines, harm: "unix2dos -f" },
    unix2mac: { suits: hasLines, harm: "unix2mac -f" },
    python: { suits: hasLines, old: "unix2dos -f", harm: `python3 -c 'print(end=open(0).read())'` },
    appended: { suits: hasLines, old: "unix2dos -f", harm: "cat; echo one; echo two" },
  },
  bom: {
    added: { suits: hasLines, harm: "dos2unix -f --add-bom" },
    removed: { suits: hasLines, old: "dos2unix -f --add-bom", harm: "dos2unix -f --remove-bom" },
  },
  encoding: {
    utf16: { harm: "iconv -f UTF-8 -t UTF-16" },
    bare16: { harm: "iconv -f UTF-8 -t UTF-16LE" },
    western: { suits: isAccented, harm: "iconv -c -f UTF-8 -t CP1252" },
    twice: { suits: isAccented, harm: "iconv -f LATIN1 -t UTF-8" },
    toUtf8: { suits: isAccented, old: "iconv -c -f UTF-8 -t CP1252", harm: "iconv -f CP1252 -t UTF-8" },
    node: { suits: isAccented, old: "iconv -c -f UTF-8 -t CP1252", harm: (bytes) => bytes.toString() },
    ascii: {
      suits: isAccented,
      harm: `python3 -c 'import sys; sys.stdout.buffer.write(open(0).read().encode("ascii", "replace"))'`,
    },
  },
  "final-newline": {
    shell: { suits: (text) => text.endsWith("\n"), harm: `printf %s "$(cat)"` },
    awk: { suits: hasLines, old: `printf %s "$(cat)"`, harm: "awk 1" },
  },
  mode: { chmod: { mode: 0o755 } },
  invalid: {
    cut: { suits: named(/\.json$/), harm: share(0.8) },
    comma: { suits: named(/\.json$/), harm: `sed -z 's/,/ /'` },
    trailing: { suits: named(/\.json$/), harm: String.raw`sed -z 's/\s*\([]}]\)\s*$/,\1/'` },
    fenced: { suits: named(/\.(json|ya?ml|toml)$/), harm: "echo '```'; cat; echo '```'" },
    conflict: {
      suits: named(/\.(json|ya?ml|toml)$/),
      harm: String.raw`sed '1a <<<<<<< HEAD\n=======\n>>>>>>> theirs'`,
    },
  },
  shrunk: {
    head: { suits: (text) => text.length > 2000, harm: share(0.25) },
    redirect: { harm: () => "" },
  },
  elided: {
    script: { suits: isCode(/\.(js|ts)$/), harm: elide("//") },
    python: { suits: isCode(/\.py$/), harm: elide("#") },
  },
};

function byPandas(code) {
  const python = path.join(CACHE, "pandas/bin/python");
  if (!fs.existsSync(python)) run("python3", ["-m", "venv", path.join(CACHE, "pandas")]);
  run(python, ["-m", "pip", "install", "--only-binary=:all:", "pandas==3.1.2"]);
  const tables = path.join(release("npm", "vega-datasets", "2.8.1"), "data");
  return JSON.parse(run(python, [path.join(import.meta.dirname, "tables.py"), code, tables]));
}

const OF_TABLES = ["leading-zeros", "rounded-ids", "swapped-dates", "emptied-cells", "dropped-rows"];

export const DAMAGES = Object.fromEntries([
  ...Object.entries(TOOLS).map(([code, tools]) => [code, (files) => damaged(files, tools)]),
  ...OF_TABLES.map((code) => [code, () => byPandas(code)]),
]);
