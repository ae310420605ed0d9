// Timing in the real window. The page keeps the time, so WebDriver's delays are not counted.

import { setUp } from "../window/harness/index.js";

/** In the review that is in front. */
export const LIST = "[aria-label='Changed files']:not([data-behind] *)";
export const OPEN_FILE = "[aria-label='Open file']:not([data-behind] *)";
export const SCROLL = "[aria-label=Changes]:not([data-behind] *)";

export async function inWindow(measure) {
  const app = await setUp();
  try {
    return await measure(app);
  } catch (error) {
    const picture = await app.capture("failed-bench").catch(() => "no picture");
    throw new Error(`The window did not do what is measured (see ${picture}): ${error.message}`, { cause: error });
  } finally {
    await app.stop();
  }
}

/** The time from a click on a session until `{selector: text}` is painted. */
export function timeSwitch(app, title, expected) {
  return timeClick(app, { [`nav button[aria-current][title=${title}]`]: "" }, expected);
}

/** The time from a click on the first match of `{selector: text}` until another such is painted. */
export function timeClick(app, target, expected) {
  return app.browser.executeAsync(
    ([selector, text], expected, done) => {
      const control = [...document.querySelectorAll(selector)].find((each) => each.textContent.includes(text));
      const start = performance.now();
      window.whenPainted(expected).then(() => done(performance.now() - start));
      control.click();
    },
    Object.entries(target)[0],
    expected,
  );
}

/** Runs in the page. `whenPainted({selector: text})` resolves just after the first frame that has every text. */
export function installStopwatch() {
  const marker = document.body.appendChild(document.createElement("div"));
  marker.style.cssText = "position: fixed; height: 1px; visibility: hidden";
  window.whenPainted = (expected) =>
    new Promise((resolve) => {
      const shows = ([selector, text]) => document.querySelector(selector)?.textContent.includes(text);
      let isShown = false;
      // A resize is reported after a frame's scripts and before its paint, so this sees what is painted.
      const observer = new ResizeObserver(() => (isShown = Object.entries(expected).every(shows)));
      const onFrame = () => {
        marker.style.width = marker.style.width === "1px" ? "2px" : "1px";
        requestAnimationFrame(() => isShown || onFrame());
        // The first task after that paint. A message would come later, since WebKit sends it through another process.
        setTimeout(() => {
          if (!isShown) return;
          observer.disconnect();
          resolve();
        });
      };
      requestAnimationFrame(onFrame);
      observer.observe(marker);
    });
}
