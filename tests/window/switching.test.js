import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";

const NAMES = ["amber", "birch", "cedar", "daisy", "elder", "fern"];
const ROWS = "[data-terminal][data-ready]:not([hidden]) .xterm-rows";
const OPEN_FILE = "[aria-label='Open file']:not([data-behind] *)";
const rowOf = (name) => `nav button[aria-current][title=${name}]`;

/** Each has a changed file, and an agent that has printed 300 lines and records what it is sent. */
async function withSessions(t) {
  const app = await setUp(t);
  for (const name of NAMES) {
    const cwd = app.folder(name, { "a.txt": "before\n" });
    await app.belay(["new", cwd, "--title", name]);
    const agent = `echo 'changed in ${name}' > a.txt; seq -f '${name} %g' 300; cat > ~/${name}.received`;
    await app.belay(["start", "--", "sh", "-c", agent], { cwd });
    await until(async () => (await app.json(["changes"], { cwd })).length === 1, "the change");
  }
  await app.open(`${app.home}/amber`);
  await shows(app, "amber");
  return app;
}

async function shows(app, name) {
  await app.sees(new RegExp(`${name}\\s300`), ROWS);
  await app.sees(`changed in ${name}`, OPEN_FILE);
}

/** A click with no pointer, and so no warning. */
function jumpTo(app, name) {
  return app.browser.execute((row) => document.querySelector(row).click(), rowOf(name));
}

/** The sessions that have a filled screen in the page, and those that have their diff there. */
function built(app) {
  return app.browser.execute(() => ({
    screens: [...document.querySelectorAll("[data-terminal][data-ready]")]
      .map(({ xterm }) => xterm.buffer.active.getLine(0).translateToString(true).split(" ")[0])
      .sort(),
    reviews: [...document.querySelectorAll("[aria-label='Open file']")]
      .map(({ textContent }) => /changed in (amber|birch|cedar|daisy|elder|fern)/.exec(textContent)?.[1])
      .sort(),
  }));
}

function untilBuilt(app, ...names) {
  const wanted = JSON.stringify({ screens: names, reviews: names });
  return until(async () => JSON.stringify(await built(app)) === wanted, `${names} to be built`);
}

test("a session is built out of sight when the user is about to go there, and takes no key until then", async (t) => {
  const app = await withSessions(t);
  await app.focusIsIn();
  await untilBuilt(app, "amber");

  await (await app.find(rowOf("daisy"))).moveTo();
  await untilBuilt(app, "amber", "daisy");
  await app.type("for amber\n");
  await until(() => fs.readFileSync(`${app.home}/amber.received`, "utf8") === "for amber\n");
  assert.equal(fs.readFileSync(`${app.home}/daisy.received`, "utf8"), "");

  await (await app.find(rowOf("birch"))).moveTo();
  await untilBuilt(app, "amber", "birch");
  await (await app.find(rowOf("birch"))).click();
  await shows(app, "birch");
  await app.focusIsIn();

  await app.press("Ctrl+Shift+PageDown");
  await shows(app, "cedar");
  await untilBuilt(app, "amber", "birch", "cedar", "daisy");

  await app.press("Ctrl+Shift+P");
  await app.type("fern");
  await untilBuilt(app, "amber", "birch", "cedar", "fern");
  await app.press("Enter");
  await shows(app, "fern");
});

test("four sessions stay built, and one that was let go comes back where its reader was", async (t) => {
  const app = await withSessions(t);
  await until(async () => {
    await app.terminal((xterm) => xterm.scrollToLine(99));
    return /^amber\s100\b/.test(await app.text(ROWS));
  });
  for (const name of NAMES.slice(1)) {
    await jumpTo(app, name);
    await shows(app, name);
  }
  await untilBuilt(app, "cedar", "daisy", "elder", "fern");

  await (await app.find(rowOf("amber"))).moveTo();
  await untilBuilt(app, "amber", "cedar", "daisy", "elder", "fern");
  await jumpTo(app, "amber");
  await app.sees(/^amber\s100\b/, ROWS);
  await untilBuilt(app, "amber", "daisy", "elder", "fern");
});
