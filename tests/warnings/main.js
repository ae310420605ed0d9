// How often the damage warnings cry wolf, and how much they catch. docs/development/testing.md has the method.

import fs from "node:fs";
import path from "node:path";
import { Sandbox } from "../window/harness/sandbox.js";
import { DAMAGES } from "./damages.js";
import { changedFiles } from "./releases.js";

const MOST_FROM_A_PACKAGE = 32;

/** The warnings on each of these files, after one turn has taken it from `old` to `new`. */
async function warningsOn(files) {
  const box = new Sandbox();
  try {
    const cwd = box.folder("project", Object.fromEntries(files.map((file) => [file.name, file.old])));
    box.folder("next", Object.fromEntries(files.map((file) => [file.name, file.new])));
    for (const { name, mode } of files) if (mode) fs.chmodSync(path.join(box.home, "next", name), mode);
    await box.belay(["new", cwd]);
    await box.belay(["run", "--", "cp", "-R", "--preserve=mode", "../next/.", "."], { cwd });
    const changes = new Map((await box.json(["changes"], { cwd })).map((change) => [change.path, change.warnings]));
    return files.flatMap((file) => (changes.has(file.name) ? [{ ...file, warnings: changes.get(file.name) }] : []));
  } finally {
    await box.remove();
  }
}

const only = process.argv.slice(2);
const wanted = (name) => only.length === 0 || only.includes(name);
const files = changedFiles(MOST_FROM_A_PACKAGE);

if (wanted("ordinary")) {
  const ordinary = await warningsOn(files);
  const flagged = ordinary.filter(({ warnings }) => warnings.length > 0);
  console.log(`${flagged.length} of ${ordinary.length} ordinary changes are flagged:`);
  for (const { name, warnings } of flagged) {
    for (const { code, message } of warnings) console.log(`  ${name}  ${code}: ${message}`);
  }
}

for (const [code, make] of Object.entries(DAMAGES).filter(([code]) => wanted(code))) {
  const cases = await warningsOn(make(files));
  const missed = cases.filter(({ warnings }) => !warnings.some((warning) => warning.code === code));
  console.log(`${code}: ${cases.length - missed.length} of ${cases.length} caught`);
  for (const { name } of missed) console.log(`  missed ${name}`);
  if (cases.length === 0 || missed.length * 10 > cases.length) process.exitCode = 1;
}
