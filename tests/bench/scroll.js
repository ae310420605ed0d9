// The review of thousands of changed files: its first screen, its frames while it scrolls, and the window's memory.

import { setTimeout as sleep } from "node:timers/promises";
import { memoryOf, windowOf } from "./processes.js";
import { Samples } from "./samples.js";
import { SCALE } from "./scale.js";
import { installStopwatch, inWindow, OPEN_FILE, SCROLL, timeSwitch } from "./stopwatch.js";

const FILES = 5000 * SCALE;
const ROUNDS = 3;
const FRAMES = 400;
/** In pixels a frame: a fast wheel, and a drag of the scroll bar that has a new screen of files in each. */
const SPEEDS = { Scrolling: 60, "Dragging the bar": 4000 };
const REST_MS = 3000;

/** Each file's changes are its own, so that the overview folds none of them. */
const code = (file, isChanged) =>
  Array.from({ length: 100 }, (_, at) =>
    isChanged && at % 40 === 10 ? `if (edit${file}x${at}) run();\n` : `let value${at} = ${file};\n`,
  ).join("");
const files = (isChanged) =>
  Object.fromEntries(
    Array.from({ length: FILES }, (_, at) => [`part${Math.floor(at / 50)}/file${at}.js`, code(at, isChanged)]),
  );

export function scrollFigures() {
  return inWindow(async (app) => {
    const [cwd, small] = [app.folder("large", files(false)), app.folder("small", { "a.js": code(0, false) })];
    await app.belay(["new", cwd, "--title", "large"]);
    await app.belay(["run", "--", "cp", "-R", `${app.folder("changed", files(true))}/.`, "."], { cwd });
    await app.belay(["new", small, "--title", "small"]);
    await app.belay(["run", "--", "sed", "-i", "s/value9 /small /", "a.js"], { cwd: small });
    await app.json(["changes"], { cwd });

    const [first, growth] = [new Samples("ms"), new Samples("MB")];
    const frames = Object.keys(SPEEDS).map(() => new Samples("ms"));
    for (let round = 0; round < ROUNDS; round++) {
      // A new window has built nothing of the large session.
      await app.open(small);
      await app.sees("let small", OPEN_FILE);
      await app.browser.execute(installStopwatch);
      await sleep(REST_MS);
      const before = memoryOf(windowOf(app));
      first.add(await timeSwitch(app, "large", { [SCROLL]: "run();" }));
      await app.sees("to read", "[data-progress]");
      await sleep(REST_MS);
      for (const [index, speed] of Object.values(SPEEDS).entries()) {
        for (const ms of await app.browser.executeAsync(timeFrames, SCROLL, speed, FRAMES)) frames[index].add(ms);
      }
      await app.sees("run();", OPEN_FILE);
      await app.browser.execute((css) => (document.querySelector(css).scrollTop = 0), SCROLL);
      await sleep(REST_MS);
      growth.add(Math.max(0, memoryOf(windowOf(app)) - before));
      await app.close();
    }
    return [
      { title: `First screen of ${FILES} files`, samples: first, goal: first.under(200) },
      ...Object.keys(SPEEDS).flatMap((title, index) => [
        { title: `${title}: a frame`, samples: frames[index], goal: frames[index].under(33) },
        { title: "  frames that took over 33 ms", samples: frames[index].over(33.5) },
      ]),
      { title: "The window's memory grows by", samples: growth, goal: growth.under(100) },
    ];
  });
}

/** Runs in the page. The time from each frame to the next, while each scrolls on. */
function timeFrames(css, speed, count, done) {
  const [scroller, times] = [document.querySelector(css), []];
  let last;
  requestAnimationFrame(function frame() {
    const now = performance.now();
    if (last !== undefined) times.push(now - last);
    last = now;
    scroller.scrollTop += speed;
    if (times.length < count) requestAnimationFrame(frame);
    else done(times);
  });
}
