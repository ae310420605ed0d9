// A key's echo, while another terminal floods and the review loads thousands of changed files again and again.

import { setTimeout as sleep } from "node:timers/promises";
import { PROMPT, setPrompt } from "./bare.js";
import { KEYS, typistFor } from "./echo.js";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";
import { inWindow, SCROLL } from "./stopwatch.js";

const FILES = 5000 * SCALE;
/** Ten times as many would be more than the window shows as lines. */
const LOCK_LINES = 100_000;
const PAGE_EVERY_MS = 500;

const FLOOD = `echo ready; while [ ! -e ~/flood ]; do sleep 0.1; done
seq -f '\x1b[32mCompiling\x1b[0m part %.0f of a long build, which has a lot to say' 1 inf`;

const lines = (count, make) => Array.from({ length: count }, (_, at) => `${make(at)}\n`).join("");
const lock = lines(LOCK_LINES, (at) => (at % 50 === 2 ? `version = "${at}" # turn 0` : `name = "package-${at}"`));
const code = (number) => lines(100, (at) => `let value${at} = ${number};${at === 50 ? " // turn 0" : ""}`);

export function crowdFigures() {
  return inWindow(async (app) => {
    const others = Array.from({ length: FILES - 1 }, (_, at) => [`part${Math.floor(at / 50)}/file${at}.js`, code(at)]);
    const cwd = app.folder("work", { "a/all.js": lock, ...Object.fromEntries(others) });
    let turns = 0;
    const changeAll = () =>
      app.belay(
        ["run", "--", "find", ".", "-type", "f", "-exec", "sed", "-i", `s/turn .*/turn ${++turns}/`, "{}", "+"],
        { cwd },
      );
    setPrompt(app);
    await app.belay(["new", cwd]);
    await changeAll();
    await app.belay(["start", "--", app.script("flood", FLOOD)], { cwd });
    await app.open(cwd);
    await app.terminalShows("ready");
    await app.sees(FILES.toLocaleString("en"), "[aria-label=Review] [role=tab]");
    await app.sees("turn 1", SCROLL);
    // The flood's tab goes behind the shell's.
    await app.command("New shell");
    await app.terminalShows(PROMPT);
    await app.focusIsIn();

    const [typist, samples] = [await typistFor(app), new Samples("ms")];
    await app.browser.execute(keepPaging, SCROLL, PAGE_EVERY_MS);
    app.folder(".", { flood: "" });
    const typing = (async () => {
      await sleep(500);
      for (let count = 0; count < KEYS; count++) samples.add(await typist.timeKey());
    })();
    let isTyping = true;
    const changing = (async () => {
      while (isTyping) await changeAll();
    })();
    await Promise.all([typing.finally(() => ((isTyping = false), typist.stop())), changing]);

    await app.terminalShows("m".repeat(KEYS));
    await app.sees(`turn ${turns}`, SCROLL);
    const paged = await app.browser.execute((diff) => document.querySelector(diff).scrollTop, SCROLL);
    if (paged === 0) throw new Error("The diff was not paged.");
    await app.command("Previous tab");
    await app.terminalShows(/part \d{6,} of/);
    return [
      { title: "Key to echo, under load", samples, goal: samples.under(50) },
      ...[50, 100].map((ms) => ({ title: `  keys that took over ${ms} ms`, samples: samples.over(ms) })),
    ];
  });
}

/** Runs in the page. */
function keepPaging(diff, interval) {
  setInterval(() => document.querySelector(diff)?.scrollBy(0, document.querySelector(diff).clientHeight), interval);
}
