// The memory that ten sessions take, against the bare window's one terminal.

import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../window/harness/index.js";
import { besideBare, checkSameScreens, PROMPT, readScreen, reopen, SESSION } from "./bare.js";
import { familyOf, memoryOf, windowOf } from "./processes.js";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";

const SESSIONS = 10 * SCALE;
const ROUNDS = SCALE > 1 ? 1 : 3;
const REST_MS = 12_000;
const MOST_MORE = 100;
const WORDS = "of the output, about as long as a line of code is";
const PRINT = String.raw`printf '\e[32mline %s\e[0m ${WORDS}\n' {1..1000}`;

export async function footprintFigures() {
  const [all, engine, floor] = [new Samples("MB"), new Samples("MB"), new Samples("MB")];
  for (let round = 0; round < ROUNDS; round++) {
    await besideBare(async (belay, bare) => {
      // One window at a time, or each would be charged only half of WebKit's libraries.
      await bare.close();
      await showSessions(belay);
      await sleep(REST_MS);
      const ofEngine = memoryOf(familyOf((await belay.json(["engine", "status"])).pid));
      engine.add(ofEngine);
      all.add(ofEngine + memoryOf(windowOf(belay)));
      const screen = await readScreen(belay);
      await belay.close();
      await belay.belay(["engine", "stop", "--force"]);

      await reopen(bare);
      await print(bare);
      await sleep(REST_MS);
      floor.add(memoryOf(windowOf(bare)));
      checkSameScreens(screen, await readScreen(bare));
    });
  }
  const more = all.median - floor.median;
  const goal = { text: `${MOST_MORE} MB more, is ${more.toFixed(0)}`, met: more <= MOST_MORE };
  return [
    { title: `Memory with ${SESSIONS} sessions`, samples: all, goal },
    { title: "  of that, the engine", samples: engine, goal: engine.under(60) },
    { title: "  the bare window", samples: floor },
  ];
}

async function showSessions(app) {
  await print(app);
  for (let count = 1; count < SESSIONS; count++) {
    const title = `${SESSION}${count}`;
    const cwd = app.folder(title);
    await app.belay(["new", cwd, "--title", title]);
    await app.belay(["start", "shell"], { cwd });
    await until(() => app.browser.execute(choose, title));
    await print(app);
  }
}

async function print(app) {
  const ends = (text) => until(async () => (await app.browser.execute(lastRows)) === text, text);
  await ends(PROMPT);
  await app.browser.execute(type, `clear; ${PRINT}\r`);
  await ends(`line 1000 ${WORDS}\n${PROMPT}`);
}

// These run in the page, and return no element: WebDriver would keep it, and with it a terminal that Belay had dropped.

function choose(title) {
  const row = document.querySelector(`nav button[aria-current][title=${title}]`);
  row.click();
  return row.ariaCurrent === "true";
}

function lastRows() {
  const { active } = document.querySelector("[data-terminal][data-ready]:not([hidden])").xterm.buffer;
  const rows = [-1, 0].map((offset) => active.baseY + active.cursorY + offset).filter((row) => row >= 0);
  return rows.map((row) => active.getLine(row).translateToString(true).trimEnd()).join("\n");
}

function type(text) {
  document.querySelector("[data-terminal][data-ready]:not([hidden])").xterm.input(text);
}
