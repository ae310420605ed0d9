import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { openFolder, repeat, sample, SCROLLER, SEARCH, VIEW } from "./harness/browse.js";
import { until } from "./harness/index.js";
import { openFile, review } from "./harness/review.js";

const CURRENT_LINE = `${VIEW} [role=option][aria-current=true]`;

const column = (number) => `[role=gridcell][aria-colindex="${number}"]`;

async function browse(t, files) {
  const folder = await openFolder(t, files);
  const { page } = folder;
  return {
    ...folder,
    scrollBy: (distance) => page((css, by) => void (document.querySelector(css).scrollTop += by), SCROLLER, distance),
    /** The number of the row that the reader has near the top of the view. */
    atTop: () =>
      until(() =>
        page((css) => {
          const { left, top } = document.querySelector(css).getBoundingClientRect();
          return Number(document.elementFromPoint(left + 20, top + 40).textContent);
        }, SCROLLER),
      ),
  };
}

test("a table", async (t) => {
  const { app, page, show, at, begins } = await browse(t, {
    "prices.csv": sample("prices.csv"),
    "latin.csv": Buffer.from("name,n\nCafé,1\nshort\n", "latin1"),
  });

  await t.test("sorts by value, filters, and keeps both through an update", async () => {
    await show("prices.csv");
    await app.sees("Spring price list", VIEW);
    await (await app.find("[role=columnheader][title*=price]")).click();
    await begins(column(4), ["0,00", "7,90", "14,50"]);
    await (await app.find(column(2))).click();
    await app.screenshots("paged-table");
    await app.fill(SEARCH, "TEA");
    await begins(column(2), ["Tea strainer", "Tea whisk"]);
    fs.appendFileSync(at("prices.csv"), "0099;Tea scoop;EUR;9,00;4;2026-03-02;\n");
    await begins(column(2), ["Tea strainer", "Tea scoop", "Tea whisk"]);
  });

  await t.test("works from the keyboard", async () => {
    await app.press("ArrowDown", "Home", "ArrowLeft");
    await begins("output", ["0018"]);
    await app.press("Enter");
    await begins(column(1), ["0012", "0018", "0099"]);
    await app.press("Ctrl+c", "/", "Ctrl+v");
    await app.sees("1 of 9 rows", VIEW);
  });

  await t.test("has columns as wide as the reader likes", async () => {
    const width = () => page((css) => document.querySelector(css).offsetWidth, column(1));
    const fitted = await width();
    await (await app.find("[data-edge]")).dragAndDrop({ x: 100, y: 0 });
    await until(async () => (await width()) === fitted + 100);
    await (await app.find(column(1))).click();
    await app.press("-");
    await until(async () => (await width()) === fitted + 60);
  });

  await t.test("names its faults, and is read as the reader says", async () => {
    await show("latin.csv");
    await app.sees(/Line 2 has bytes that are not UTF-8[^]*Line 3: the row has 1 cell/, VIEW);
    await app.click("Layout", VIEW);
    await app.screenshot("paged-layout");
    await app.click("Data");
    await app.click("Encoding", VIEW);
    await app.click("Western");
    await begins(column(1), ["name", "Café"]);
    await app.seesNo("not UTF-8");
    await app.command("Separate cells by semicolons");
    await begins(column(1), ["name,n", "Café,1"]);
  });
});

test("a log", async (t) => {
  const { app, show, at, begins, scrollBy, atTop, texts } = await browse(t, {
    "server.log.1": sample("server.txt").replace("ready", "\x1b[32mready\x1b[0m"),
    "nohup.out": "\x1b[31mfailed\x1b[0m\n",
    "node_modules/busy.log": repeat(5_000, (n) => `INFO request ${n}\n`),
  });
  const busy = at("node_modules/busy.log");

  await t.test("is searched, and filtered by level with its stack traces", async () => {
    await show("server.log.1");
    await begins("[role=option] [style*=add]", ["ready"]);
    await app.fill(SEARCH, "quote");
    await app.sees("1 of 4", VIEW);
    await app.press("Enter");
    await app.sees("2 of 4", VIEW);
    await app.screenshots("paged-log");
    await app.press("Shift+Enter");
    await app.sees("1 of 4", VIEW);
    await app.press("Shift+Enter");
    await app.sees("4 of 4", VIEW);
    await app.press("ArrowDown", "e");
    await app.sees("ERROR", CURRENT_LINE);
    await app.click("Error", VIEW);
    await app.seesNo("ready", VIEW);
    assert.equal((await texts(`${VIEW} [role=option]`)).length, 3);
  });

  await t.test("keeps its keys after a click on a level", async () => {
    await app.focusIsIn("[data-scroller]");
    await app.press("g");
    await app.focusIsIn("[aria-label='Go to line']");
    await app.press("Escape");
  });

  await t.test("may be any text that a program wrote", async () => {
    await show("nohup.out");
    await app.click("Log", "[aria-label=View]");
    await begins("[role=option] [style*=del]", ["failed"]);
    await (await app.find(`${VIEW} [role=option]`)).click();
    await app.press("e");
    await app.sees("No line of this file is an error.", "[aria-label=Notifications]");
    await app.press("F3");
    await app.sees("Nothing is being searched for.", "[aria-label=Notifications]");
  });

  await t.test("is followed, though unprotected, until the reader scrolls away", async () => {
    await show("node_modules");
    await show("busy.log");
    await app.sees(/request 5000[^]*Following/, VIEW);
    fs.appendFileSync(
      busy,
      repeat(100, (n) => `WARN late ${n}\n`),
    );
    await app.sees("late 100", VIEW);
    await scrollBy(-20 * 1000);
    await app.sees("request 4090", VIEW);
    const before = await atTop();
    fs.appendFileSync(busy, "ERROR last\n");
    await app.sees("5,101 lines", VIEW);
    assert.equal(await atTop(), before);
    await app.click("Follow", VIEW);
    await app.sees("ERROR last", VIEW);
  });

  await t.test("is followed across rotation and truncation", async () => {
    fs.renameSync(busy, `${busy}.1`);
    await app.sees(/ERROR last[^]*moved or deleted/, VIEW);
    fs.writeFileSync(busy, "INFO rotated\n");
    await app.sees(/INFO rotated[^]*truncated or rotated/, VIEW);
    fs.truncateSync(busy);
    await app.sees("No lines yet", VIEW);
    fs.appendFileSync(
      busy,
      repeat(200, (n) => `INFO fresh ${n}\n`),
    );
    await app.sees("fresh 200", VIEW);
  });
});

test("every line of millions can be reached", async (t) => {
  const { app, show, scrollBy, atTop } = await browse(t, {
    "node_modules/huge.log": `first\n${"\n".repeat(1_999_998)}needle\n${"\n".repeat(999_999)}last\n`,
  });
  await show("node_modules");
  await show("huge.log");
  await app.sees(/last[^]*3,000,000 lines/, VIEW);
  await app.press("Ctrl+Shift+R", "Home");
  await app.sees("first", SCROLLER);

  await scrollBy(2_000_000);
  await until(async () => Math.abs((await atTop()) - 1_500_000) < 5_000);
  const middle = await atTop();
  await scrollBy(60);
  await until(async () => (await atTop()) === middle + 3);
  await scrollBy(4_000_000);
  await app.sees("last", SCROLLER);

  await app.press("g");
  await app.type("1234567\n");
  await app.sees("1234567", CURRENT_LINE);
  await app.fill(SEARCH, "needle");
  await app.sees(/2000000\s*needle/, CURRENT_LINE);
});

test("a log opens at what a turn appended", async (t) => {
  const files = { "build.log": repeat(2_000, (n) => `INFO before ${n}\n`) };
  const { app } = await review(t, files, "seq -f 'WARN during %g' 300 >> build.log");
  await openFile(app, "build.log");
  await app.sees(/before 2000[^]*during 1\b[^]*300 lines appended/, VIEW);
  await app.sees("2001", `${VIEW} [data-change=appended]`);
  await app.screenshots("paged-appended");
  await app.click("Follow", VIEW);
  await app.sees("during 300", VIEW);
  await app.click("300 lines appended", VIEW);
  await app.sees("during 1", CURRENT_LINE);
  await app.command("Open the latest turn");
  await app.sees("300 lines appended in turn 1", VIEW);
});
