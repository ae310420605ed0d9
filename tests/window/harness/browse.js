// What the tests of single files' views share.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setUp, until } from "./index.js";

export const VIEW = "[data-preview]";
export const SCROLLER = `${VIEW} [data-scroller]`;
export const SEARCH = `${VIEW} [role=searchbox]`;

export const sample = (name) => fs.readFileSync(path.join(import.meta.dirname, "../samples", name), "utf8");
export const repeat = (count, line) => Array.from({ length: count }, (_, at) => line(at + 1)).join("");

/** Opens the window on a folder of unchanged files. */
export async function openFolder(t, files) {
  const app = await setUp(t);
  const cwd = app.folder("project", files);
  await app.belay(["new", cwd]);
  await app.open(cwd);
  await app.click("All files");
  const page = (script, ...args) => app.browser.execute(script, ...args);
  const texts = (css) => page((css) => [...document.querySelectorAll(css)].map((found) => found.textContent), css);
  return {
    app,
    page,
    texts,
    at: (name) => path.join(cwd, name),
    write: (name, content) => fs.writeFileSync(path.join(cwd, name), content),
    show: (name) => app.click(name, "[role=tree][aria-label='All files']"),
    /** Waits until the first matches have these texts. */
    begins: (css, expected) =>
      until(async () => !assert.deepEqual((await texts(`${VIEW} ${css}`)).slice(0, expected.length), expected), css),
  };
}
