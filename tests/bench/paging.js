// Files of a gigabyte, in the real window.

import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";
import { installStopwatch, inWindow } from "./stopwatch.js";

const MEGABYTES = 1000 * SCALE;
const SIZES = [MEGABYTES / 10, MEGABYTES];
const OPENINGS = 3;
const VIEW = "[data-preview]";
export const TREE = "[role=tree][aria-label='All files']";
/** Ten times the bytes may take this many times as long. */
const LINEAR = 13;

const LEVELS = ["INFO", "DEBUG", "INFO", "WARN", "INFO", "INFO", "ERROR"];
const FORMATS = {
  log: {
    head: "",
    row: (n) =>
      `2026-01-31T12:00:00.000Z ${LEVELS[n % 7]} shop::api request ${n} took ${n % 997} ms for tenant ${n % 89}\n`,
    // A log opens at its end.
    opening: "needle",
    // The word is on screen already, so only the tally shows that the search has got there.
    found: { [VIEW]: "1 of 1" },
    noun: "lines",
  },
  csv: {
    head: "id,name,currency,price,updated\n",
    row: (n) => `${n},"Item ${n % 9973}, boxed",EUR,${(n * 7919) % 100_000}.50,2026-01-${10 + (n % 19)}\n`,
    opening: "Item 1, boxed",
    found: { [`${VIEW} mark`]: "needle" },
    noun: "rows",
  },
};

export function pagingFigures() {
  return inWindow(async (app) => {
    // Not protected, so that no snapshot of a smaller file runs alongside. Each is filled when its turn comes.
    const names = Object.keys(FORMATS).flatMap((extension) => SIZES.map((size) => `node_modules/${size}.${extension}`));
    const cwd = app.folder("project", {
      "a.txt": "Nothing much\n",
      ...Object.fromEntries(names.map((name) => [name, ""])),
    });
    await app.belay(["new", cwd]);
    await app.open(cwd);
    await app.click("All files");
    await app.browser.setTimeout({ script: 600_000 });
    await app.browser.execute(installStopwatch);
    await app.click("node_modules", TREE);
    const figures = [];
    for (const [extension, format] of Object.entries(FORMATS)) {
      const measure = (megabytes) =>
        measureFile(app, path.join(cwd, `node_modules/${megabytes}.${extension}`), format, megabytes);
      const [small, large] = [await measure(SIZES[0]), await measure(SIZES[1])];
      const growth = new Samples("times");
      growth.add((large.count.median + large.search.median) / (small.count.median + small.search.median));
      figures.push(
        { title: `First page, ${MEGABYTES} MB ${extension}`, samples: large.first, goal: large.first.under(300) },
        { title: "  more memory, after a search", samples: large.memory, goal: large.memory.under(200) },
        { title: "  rows counted", samples: large.count },
        { title: "  last row found", samples: large.search },
        { title: "  both, against a tenth", samples: growth, goal: growth.under(LINEAR) },
        { title: "  append shown", samples: large.append },
      );
    }
    return figures;
  });
}

async function measureFile(app, file, format, megabytes) {
  const rows = write(file, format, megabytes * 1e6);
  const total = (more) => ({ [`${VIEW} [data-facts]`]: `${(rows + more).toLocaleString("en")} ${format.noun}` });
  const [first, count, search, append] = Array.from({ length: 4 }, () => new Samples("ms"));
  const memory = new Samples("MB");
  await app.sees(path.basename(file), TREE);

  for (let round = 0; round < OPENINGS; round++) {
    await app.click("a.txt", TREE);
    await app.sees("Nothing much");
    const before = await memoryOf(app);
    const [shown, counted] = await timeOpening(app, path.basename(file), [{ [VIEW]: format.opening }, total(round)]);
    first.add(shown);
    count.add(counted);
    search.add(await timeSearch(app, "NEEDLE", format.found));
    memory.add(Math.max(0, (await memoryOf(app)) - before));

    await app.browser.execute(
      (expected) => void (window.paintedAt = window.whenPainted(expected).then(() => Date.now())),
      total(round + 1),
    );
    const writtenAt = Date.now();
    fs.appendFileSync(file, format.row(rows + round));
    await sleep(1000);
    append.add((await app.browser.executeAsync((done) => void window.paintedAt.then(done))) - writtenAt);
  }
  await app.click("a.txt", TREE);
  fs.truncateSync(file);
  return { first, count, search, append, memory };
}

/** Returns the number of rows. The last has the word to search for. */
function write(file, { head, row }, bytes) {
  const descriptor = fs.openSync(file, "w");
  let [written, rows] = [fs.writeSync(descriptor, head), 0];
  while (written < bytes)
    written += fs.writeSync(descriptor, Array.from({ length: 5_000 }, () => row(++rows)).join(""));
  fs.writeSync(descriptor, row(++rows).replace(/request|boxed/, "needle"));
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
  return rows;
}

/** The times from a click on the file until each is painted. */
export function timeOpening(app, name, stages) {
  return app.browser.executeAsync(
    (tree, name, stages, done) => {
      const start = performance.now();
      const times = [];
      const next = (stage) => () => window.whenPainted(stage).then(() => times.push(performance.now() - start));
      next(stages[0])()
        .then(next(stages[1]))
        .then(() => done(times));
      [...document.querySelectorAll(`${tree} [role=treeitem]`)]
        .find((item) => item.textContent.startsWith(name))
        .click();
    },
    TREE,
    name,
    stages,
  );
}

function timeSearch(app, text, expected) {
  return app.browser.executeAsync(
    (view, text, expected, done) => {
      const start = performance.now();
      window.whenPainted(expected).then(() => done(performance.now() - start));
      document.querySelector(`${view} [role=searchbox]`).focus();
      document.execCommand("insertText", false, text);
    },
    VIEW,
    text,
    expected,
  );
}

/** In MB: the engine, its workers, the window and WebKit's processes, with shared pages counted once. */
export async function memoryOf(app) {
  const { pid: engine } = await app.json(["engine", "status"]);
  const about = (pid, file) => {
    try {
      return fs.readFileSync(`/proc/${pid}/${file}`, "utf8");
    } catch {
      return "";
    }
  };
  const all = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const parentOf = (pid) => about(pid, "status").match(/^PPid:\s+(\d+)/m)?.[1];
  const descends = (pid) => Boolean(pid) && ([engine, process.pid].includes(Number(pid)) || descends(parentOf(pid)));
  const ours = all.filter((pid) => /^(belay|WebKit)/.test(about(pid, "comm")) && descends(pid));
  return (
    ours.reduce((sum, pid) => sum + Number(about(pid, "smaps_rollup").match(/^Pss:\s+(\d+)/m)?.[1] ?? 0) * 1024, 0) /
    1e6
  );
}
