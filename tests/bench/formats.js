// Notebooks, workbooks, databases and documents, against the tools that people compare them with.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { memoryOf, timeOpening, TREE } from "./paging.js";
import { agree, shell, withPeers } from "./race.js";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";
import { installStopwatch, inWindow } from "./stopwatch.js";

const PYTHON = path.resolve(import.meta.dirname, "../../.tools/readers/bin");
const ROUNDS = 3;
/** Ten times the input may cost this many times as much, which leaves room for the processor's caches. */
const DEARER = 15;
const LOAD = "import openpyxl, sys; [openpyxl.load_workbook(it) for it in sys.argv[1:]]";
/** One row in a hundred is changed and one in a thousand removed; of a notebook, source and outputs of one cell in ten. */
const ofRows = (size) => size / 100 + size / 1000;
// prettier-ignore
const RACES = [
  { title: "notebooks, 300 cells", kind: "ipynb", size: 300, differing: (size) => size / 5 + 1, share: 0.1, peer: "nbdiff", command: `${PYTHON}/nbdiff --no-color "$@"` },
  { title: "workbooks, 100,000 rows", kind: "xlsx", size: 100_000, differing: ofRows, share: 0.1, peer: "openpyxl loads them", command: `${PYTHON}/python -c '${LOAD}' "$@"` },
  { title: "databases, 1,000,000 rows", kind: "db", size: 1_000_000, differing: ofRows, share: 1, peer: "sqldiff", command: 'sqldiff "$@"' },
  { title: "Markdown, 10 MiB", kind: "md", size: 100_000, differing: ofRows },
];
const OPENINGS = [
  { title: `${1000 * SCALE} MB database`, kind: "huge_db", size: 1000 * SCALE, name: "a.db", shows: "Item 1" },
  { title: `${1000 * SCALE} MB Parquet`, kind: "huge_parquet", size: 1000 * SCALE, name: "a.parquet", shows: "Item 1" },
  { title: "500-page PDF", kind: "pdf", size: 500, name: "a.pdf", shows: "Lyon" },
];

function make(kind, size, ...files) {
  execFileSync(`${PYTHON}/python`, [path.join(import.meta.dirname, "../formats/make_large.py"), kind, size, ...files]);
  return files;
}

/** They take turns, so that a busy moment falls on both alike. */
function race(sandbox, { kind, differing, command }, size) {
  const files = ["old", "new"].map((age) => path.join(sandbox.folder("files"), `${age}-${size}.${kind}`));
  const place = { env: sandbox.env, args: make(kind, size, ...files) };
  const [belay, peer] = [new Samples("ms"), new Samples("ms")];
  for (let round = 0; round < ROUNDS; round++) {
    const { time, output } = shell('belay compare --json "$@"', place);
    agree("The number of differences", JSON.parse(output).length, differing(size));
    belay.add(time);
    if (command) peer.add(shell(command, place).time);
  }
  return [belay, peer];
}

export function formatsFigures() {
  return withPeers(["sqldiff"], (sandbox) =>
    RACES.flatMap((each) => {
      const [belay, peer] = race(sandbox, each, each.size);
      const [tenth] = race(sandbox, { ...each, command: undefined }, each.size / 10);
      const linear = { text: `over 1/${DEARER} of that`, met: tenth.median * DEARER > belay.median };
      return [
        { title: `Compare ${each.title}`, samples: belay, goal: each.peer && belay.against(peer, each.share) },
        ...(each.peer ? [{ title: `  ${each.peer}`, samples: peer }] : []),
        { title: "  a tenth of the size", samples: tenth, goal: linear },
      ];
    }),
  );
}

export function openingsFigures() {
  return inWindow(async (app) => {
    // Not protected, so that no snapshot runs alongside.
    const cwd = app.folder("project", { "a.txt": "Nothing much\n", "node_modules/keep": "" });
    for (const { kind, size, name } of OPENINGS) make(kind, size, path.join(cwd, "node_modules", name));
    execFileSync("sync");
    await app.belay(["new", cwd]);
    await app.open(cwd);
    await app.click("All files");
    await app.browser.execute(installStopwatch);
    await app.click("node_modules", TREE);
    const figures = [];
    for (const { title, name, shows } of OPENINGS) {
      const [first, memory] = [new Samples("ms"), new Samples("MB")];
      await app.sees(name, TREE);
      for (let round = 0; round < ROUNDS; round++) {
        await app.click("a.txt", TREE);
        await app.sees("Nothing much");
        const [before, stage] = [await memoryOf(app), { "[data-preview]": shows }];
        first.add((await timeOpening(app, name, [stage, stage]))[0]);
        memory.add(Math.max(0, (await memoryOf(app)) - before));
      }
      fs.rmSync(path.join(cwd, "node_modules", name));
      figures.push(
        { title: `First page, ${title}`, samples: first, goal: first.under(300) },
        { title: "  more memory", samples: memory, goal: memory.under(200) },
      );
    }
    return figures;
  });
}
