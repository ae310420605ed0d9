// Comparing two long tables, against `qsv diff` if it is on the PATH.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Sandbox } from "../window/harness/sandbox.js";
import { Samples } from "./samples.js";

const ROWS = Number(process.env.BELAY_BENCH_ROWS ?? 300_000);
const ROUNDS = 7;
/** Ten times the rows may cost this many times as much, which leaves room for the processor's caches. */
const DEARER = 15;
const BELAY = path.resolve(process.env.BELAY_BIN_DIR ?? "target/debug", "belay");
const CITIES = ["Uji", "Lyon", '"Bath, Somerset"', "Graz", "Porto", "Malmö", "Quito"];

const row = (at, raise = 0) =>
  `${100_000 + at},customer ${(at * 7919) % 50_021},${CITIES[at % 7]},2026-0${1 + (at % 9)}-1${at % 10},` +
  `${((at * 31) % 9973) + raise}.50,${at % 2 ? "open" : "paid"}\n`;

/** One row in a hundred is changed, one in a thousand removed and as many added. */
function writeTables(folder, count, reorder = (rows) => rows) {
  const numbers = Array.from({ length: count }, (_, at) => at);
  const edited = numbers.flatMap((at) =>
    at % 1000 === 7 ? [] : at % 1000 === 500 ? [row(at), row(count + at)] : [row(at, Number(at % 100 === 3))],
  );
  return Object.entries({ old: numbers.map((at) => row(at)), new: reorder(edited) }).map(([name, rows]) => {
    const file = path.join(folder, `${name}.csv`);
    fs.writeFileSync(file, `id,name,city,date,amount,status\n${rows.join("")}`);
    return file;
  });
}

/** Runs the commands in turn, so that a busy moment falls on all alike. */
function race(env, ...commands) {
  const samples = commands.map(() => new Samples("ms"));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, [program, ...args]] of commands.entries()) {
      const start = performance.now();
      const { status, stderr } = spawnSync(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
      if (status !== 0) throw new Error(`${program} failed: ${stderr}`);
      samples[index].add(performance.now() - start);
    }
  }
  return samples;
}

export async function tablesFigures() {
  const sandbox = new Sandbox();
  const env = { ...sandbox.env, PATH: process.env.PATH };
  const hasQsv = spawnSync("qsv", ["--version"]).status === 0;
  const measure = (count, reorder) => {
    const files = writeTables(sandbox.folder("tables"), count, reorder);
    return race(env, [BELAY, "compare", "--json", ...files], ...(hasQsv ? [["qsv", "diff", ...files]] : []));
  };
  const against = (title, [belay, qsv]) => [
    { title, samples: belay, goal: qsv && { text: "no slower than qsv", met: belay.median <= qsv.median } },
    { title: "  qsv diff", samples: qsv ?? "not on the PATH" },
  ];
  try {
    const [inOrder, [tenth]] = [measure(ROWS), measure(ROWS / 10)];
    const linear = { text: `over 1/${DEARER} of that`, met: tenth.median * DEARER > inOrder[0].median };
    return [
      ...against(`Compare ${ROWS.toLocaleString("en")} rows`, inOrder),
      { title: "  a tenth of the rows", samples: tenth, goal: linear },
      ...against(
        "Compare them re-sorted",
        measure(ROWS, (rows) => rows.map((_, at) => rows[(at * 7919) % rows.length])),
      ),
    ];
  } finally {
    await sandbox.remove();
  }
}
