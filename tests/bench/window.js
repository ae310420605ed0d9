// What a person waits for in the real window.

import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../window/harness/index.js";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";
import { installStopwatch, inWindow, OPEN_FILE, timeSwitch } from "./stopwatch.js";
import { copyTree } from "./tree.js";

const EDITS = 25;
const SWITCHES = 30;
/** More than the window keeps built, so that going round them never comes to a kept one. */
const SESSIONS = Array.from({ length: 10 }, (_, number) => `work${10 + number}`);
/** As many as the window keeps built. */
const KEPT = SESSIONS.slice(0, 4);
/** A quick hand, from reaching a button to letting go of it. */
const POINTING_MS = 200;
const CHANGED_FILES = 20;
const FILE_LINES = 300 * SCALE;
const SCROLLBACK = 1000 * SCALE;
const TERMINAL = "[data-terminal][data-drawn]:not([hidden])";
const WHOLE_TERMINAL = `${TERMINAL}[data-ready]`;

const code = (note) =>
  Array.from(
    { length: FILE_LINES },
    (_, line) => `var value${line} = ${line}${line % 30 === 2 && note ? ` // ${note}` : ""}\n`,
  ).join("");
const fileName = (number) => `file${String(number).padStart(2, "0")}.go`;

export function windowFigures() {
  return inWindow(async (app) => {
    const folders = [];
    for (const name of SESSIONS) folders.push(await startSession(app, name));
    await app.open(folders.at(-1));
    await settle(app, SESSIONS.at(-1));
    await app.browser.execute(installStopwatch);
    const first = await measureSwitches(app, SESSIONS.slice(0, -1), SESSIONS.length - 1);
    await measureSwitches(app, SESSIONS.slice(-1), 1);
    const cold = await measureSwitches(app, SESSIONS, SWITCHES, { isBuilt: false });
    const pointedAt = await measureSwitches(app, SESSIONS, 2 * SESSIONS.length, { isBuilt: false, approach: pointAt });
    await measureSwitches(app, KEPT, KEPT.length);
    const kept = await measureSwitches(app, KEPT, 8 * KEPT.length, { isBuilt: true });
    const whole = await measureSwitches(app, KEPT, 2 * KEPT.length, { terminal: WHOLE_TERMINAL });
    const edits = await measureEdits(app, folders[0]);
    return [
      { title: "Saved edit to window", samples: edits, goal: edits.under(100) },
      { title: "Switch among the latest four sessions", samples: kept, goal: kept.under(50) },
      { title: "  until all history is there", samples: whole },
      { title: "Switch to any other session", samples: cold, goal: cold.under(150) },
      { title: "  the first time", samples: first },
      { title: "  pointed at first", samples: pointedAt, goal: pointedAt.under(50) },
    ];
  });
}

/** The first session is on the whole tree. Each has an agent in mid-turn, with scrollback and changed files. */
async function startSession(app, name) {
  if (name === SESSIONS[0]) copyTree(path.join(app.home, name));
  const files = Array.from({ length: CHANGED_FILES }, (_, number) => fileName(number));
  const contents = (note) => Object.fromEntries(files.map((file) => [file, code(note)]));
  const folder = app.folder(name, contents());
  await app.belay(["new", folder, "--title", name]);
  // The invisible output keeps its turn open.
  const agent = `seq -f 'line %g of the output of ${name}' ${SCROLLBACK}; while sleep 1; do printf '\\033[m'; done`;
  await app.belay(["start", "--", "sh", "-c", agent], { cwd: folder });
  app.folder(name, contents(`changed in ${name}`));
  await until(async () => (await app.json(["changes"], { cwd: folder })).length === CHANGED_FILES, "the changes");
  return folder;
}

/** `isBuilt` says whether each session must be in the page already, or must not be. */
async function measureSwitches(app, names, switches, { approach, terminal, isBuilt } = {}) {
  const samples = new Samples("ms");
  for (let count = 0; count < switches; count++) {
    const name = names[count % names.length];
    const has = (text) => document.querySelector("[aria-label='Review column']").textContent.includes(text);
    if (isBuilt !== undefined && isBuilt !== (await app.browser.execute(has, `changed in ${name}`)))
      throw new Error(`${name} was ${isBuilt ? "not " : ""}kept.`);
    await approach?.(app, name);
    samples.add(await timeSwitch(app, name, sessionShown(name, terminal)));
    await settle(app, name);
  }
  return samples;
}

async function pointAt(app, name) {
  const row = `nav button[aria-current][title=${name}]`;
  await app.browser.execute((row) => document.querySelector(row).scrollIntoView({ block: "nearest" }), row);
  await (await app.find(row)).moveTo();
  await sleep(POINTING_MS);
}

async function measureEdits(app, folder) {
  await measureSwitches(app, SESSIONS, 1);
  const samples = new Samples("ms");
  for (let count = 0; count < EDITS; count++) {
    const note = `edit ${count} of the run`;
    await app.browser.execute(
      (expected) => void (window.paintedAt = window.whenPainted(expected).then(() => Date.now())),
      { [OPEN_FILE]: note },
    );
    // The page and this process read the same clock.
    const text = code(note);
    const savedAt = Date.now();
    fs.writeFileSync(path.join(folder, fileName(0)), text);
    await sleep(1000);
    samples.add((await app.browser.executeAsync((done) => void window.paintedAt.then(done))) - savedAt);
  }
  fs.writeFileSync(path.join(folder, fileName(0)), code(`changed in ${SESSIONS[0]}`));
  await settle(app, SESSIONS[0]);
  return samples;
}

function sessionShown(name, terminal = TERMINAL) {
  return { [terminal]: `line ${SCROLLBACK} of the output of ${name}`, [OPEN_FILE]: `changed in ${name}` };
}

async function settle(app, name) {
  for (const [selector, text] of Object.entries(sessionShown(name))) await app.sees(text, selector);
  await sleep(300);
}
