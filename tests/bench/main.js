// Measures Belay against its goals. docs/development/benchmarks.md gives the method.

import os from "node:os";
import { goFigures, linuxFigures } from "./checkpoints.js";
import { commitFigures } from "./commit.js";
import { extrasFigures } from "./extras.js";
import { headlessFigures } from "./headless.js";
import { linesFigures } from "./lines.js";
import { crowdFigures } from "./crowd.js";
import { echoFigures } from "./echo.js";
import { attachedFigures } from "./attached.js";
import { launchFigures } from "./launch.js";
import { footprintFigures } from "./footprint.js";
import { idleFigures } from "./idle.js";
import { engineFigures } from "./engine.js";
import { filesFigures } from "./files.js";
import { scrollFigures } from "./scroll.js";
import { historyFigures } from "./history.js";
import { tablesFigures } from "./tables.js";
import { formatsFigures, openingsFigures } from "./formats.js";
import { overviewFigures } from "./overview.js";
import { pagingFigures } from "./paging.js";
import { hooksFigures } from "./hooks.js";
import { searchFigures } from "./search.js";
import { guardFigures } from "./guard.js";
import { capabilitiesFigures } from "./capabilities.js";
import { builtinFigures } from "./builtin.js";
import { TREE } from "./tree.js";
import { windowFigures } from "./window.js";

const PARTS = {
  go: goFigures,
  linux: linuxFigures,
  extras: extrasFigures,
  commit: commitFigures,
  lines: linesFigures,
  headless: headlessFigures,
  engine: engineFigures,
  window: windowFigures,
  files: filesFigures,
  scroll: scrollFigures,
  echo: echoFigures,
  crowd: crowdFigures,
  attached: attachedFigures,
  launch: launchFigures,
  footprint: footprintFigures,
  idle: idleFigures,
  history: historyFigures,
  search: searchFigures,
  hooks: hooksFigures,
  paging: pagingFigures,
  tables: tablesFigures,
  formats: formatsFigures,
  openings: openingsFigures,
  overview: overviewFigures,
  builtin: builtinFigures,
  capabilities: capabilitiesFigures,
  guard: guardFigures,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!chosen.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

const memory = Math.round(os.totalmem() / 2 ** 30);
console.log(`Machine:  ${os.availableParallelism()} cores (${os.cpus()[0]?.model}), ${memory} GiB`);
console.log(`Load:     ${os.loadavg()[0].toFixed(1)}`);
console.log(`Programs: ${process.env.BELAY_BIN_DIR ?? "target/debug"}`);
console.log(`Tree:     ${TREE}\n`);

let missed = 0;
for (const name of chosen) {
  // The whole run is long, so a part that fails does not end it.
  const figures = await Promise.resolve()
    .then(PARTS[name])
    .catch((error) => {
      console.error(`The part "${name}" FAILED.`, error);
      missed++;
      return [];
    });
  for (const { title, samples, goal } of figures) {
    const verdict = goal ? `goal ${goal.text}: ${goal.met ? "met" : "MISSED"}` : "";
    console.log(`${title.padEnd(36)}${String(samples).padEnd(42)}${verdict}`.trimEnd());
    if (goal && !goal.met) missed++;
  }
}
console.log(missed ? `\nGoals missed or not measured: ${missed}.` : "\nEvery goal is met.");
process.exitCode = missed ? 1 : 0;
