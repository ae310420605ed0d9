// What the tests of the review share.

import fs from "node:fs";
import path from "node:path";
import { setUp } from "./index.js";

export const REVIEW = "[aria-label=Review]";
export const LIST = "[aria-label='Changed files']";
/** All the files, and the current one among them. */
export const SCROLL = "[aria-label=Changes]";
export const FILE = "[aria-label='Open file']";
export const DIALOG = "[role=dialog]";
export const TOASTS = "[aria-label=Notifications]";

export const lines = (count, ...edited) =>
  Array.from({ length: count }, (_, at) => `line ${at + 1}${edited.includes(at + 1) ? " edited" : ""}\n`).join("");
export const edit = (file, ...numbers) =>
  `sed -i '${numbers.map((n) => `s/^line ${n}$/& edited/`).join("; ")}' ${file}`;

/** Opens the window on a session in which `script` has been one turn. */
export async function review(t, files, script, { prepare } = {}) {
  const app = await setUp(t);
  const cwd = app.folder("project", files);
  const project = {
    cwd,
    turn: (commands) => app.belay(["run", "--", "sh", "-ec", commands], { cwd }),
    read: (name) => fs.readFileSync(path.join(cwd, name), "utf8"),
    write: (name, content) => fs.writeFileSync(path.join(cwd, name), content),
    changed: async () => (await app.json(["changes"], { cwd })).map((change) => change.path),
  };
  prepare?.({ cwd, env: app.env });
  await app.belay(["new", cwd]);
  if (script) await project.turn(script);
  await app.open(cwd);
  await app.find(REVIEW);
  return { app, ...project };
}

/** Waits until `text` is in the open file and the review takes keys, then presses them. */
export async function pressOn(app, text, ...keys) {
  await app.sees(text, FILE);
  await app.find(`${REVIEW}[aria-busy=false]`);
  await app.press("Ctrl+Shift+R", ...keys);
}

export async function openFile(app, name) {
  await (await app.find(`[role=treeitem]:has([title$=${JSON.stringify(name)}])`)).click();
  await app.sees(name, `${FILE} h2`);
}

export function topOfLine(app, text) {
  return app.browser.execute(
    (text) =>
      [...document.querySelectorAll("[data-line] code")]
        .find((code) => code.textContent === text)
        ?.getBoundingClientRect().top,
    text,
  );
}
