import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { openFolder, repeat, sample, SCROLLER, SEARCH, VIEW } from "./harness/browse.js";
import { until } from "./harness/index.js";

async function browse(t, files) {
  const folder = await openFolder(t, files);
  const { page } = folder;
  return {
    ...folder,
    scrollTo: (top) => page((css, top) => void (document.querySelector(css).scrollTop = top), SCROLLER, top),
    /** The text that the reader has near the top of the view. */
    atTop: () =>
      page((css) => {
        const { left, top } = document.querySelector(css).getBoundingClientRect();
        return document.elementFromPoint(left + 100, top + 40).closest("[data-index], [role]").textContent;
      }, SCROLLER),
  };
}

test("a document", async (t) => {
  const long = repeat(600, (n) => `## Part ${n}\n\nText of part ${n}.\n\n`);
  const { app, show, write, begins, scrollTo, atTop, page } = await browse(t, {
    "report.md": sample("report.md"),
    "long.md": long,
  });
  const CURRENT = "nav [aria-current=true]";

  await t.test("has its parts, and coloured code", async () => {
    await show("report.md");
    await begins("article h2", ["What changed", "Results", "Still to do"]);
    await begins("pre code span", ["title:"]);
    assert.deepEqual(await page(() => [...document.querySelectorAll("article input")].map((box) => box.checked)), [
      true,
      false,
    ]);
    await app.screenshots("preview-document");
  });

  await t.test("opens outside links in the browser, and follows its own", async () => {
    const opened = `${app.root}/opened`;
    app.script("xdg-open", `printf %s "$1" > ${opened}`);
    await app.click("ISO 4217", VIEW);
    await until(() => fs.readFileSync(opened, "utf8") === "https://example.com/iso-4217");
    await app.click("open questions", VIEW);
    await begins(CURRENT, ["Still to do"]);
  });

  await t.test("has contents that follow the scroll and lead anywhere", async () => {
    await show("long.md");
    await begins(CURRENT, ["Part 1"]);
    await page(() => void (document.querySelector("nav[aria-label=Contents] > :last-child").scrollTop = 9500));
    await until(async () => (await app.text("nav[aria-label=Contents]")).includes("Part 400"));
    await page(() => document.querySelector("nav button[title='Part 400']").click());
    await until(async () => (await atTop()) === "Part 400");
    await (await app.find(SCROLLER)).click();
    await app.press("PageDown");
    await app.sees(/Part 4(0[3-9]|1\d)/, `${VIEW} ${CURRENT}`);
  });

  await t.test("keeps its place when text arrives above", async () => {
    await show("report.md");
    await begins("article h1", ["Rounding prices"]);
    await show("long.md");
    await begins("article h2", ["Part 1"]);
    await scrollTo(900);
    await app.seesNo(/^Part 1$/, `${VIEW} ${CURRENT}`);
    const before = await atTop();
    write("long.md", `# New title\n\n${"A new paragraph. ".repeat(80)}\n\n${long}`);
    await begins("article h1", ["New title"]);
    assert.equal(await atTop(), before);
  });
});

test("a tree", async (t) => {
  const json = sample("currencies.txt");
  const { app, show, write, begins } = await browse(t, { "currencies.json": json, "broken.json": "not JSON at all\n" });

  await t.test("keeps digits and key order, and gives a value's path", async () => {
    await show("currencies.json");
    await app.sees(/revision: 9007199254740993[^]*978[^]*392[^]*1\.10/, VIEW);
    await app.fill(SEARCH, "yen");
    await app.sees("1 match", VIEW);
    await app.seesNo("Euro", VIEW);
    await app.press("ArrowDown", "End");
    await begins("output", ['.currencies["392"].name']);
    await app.click("Copy path", VIEW);
    await app.find("[aria-label=Copied]");
    await app.click("Clear", VIEW);
    await app.sees("Euro", VIEW);
  });

  await t.test("keeps closed nodes while the file is emptied, half written and finished", async () => {
    await app.click("978", VIEW);
    await app.seesNo('name: "Euro"', VIEW);
    await app.screenshots("preview-tree");
    write("currencies.json", "");
    await app.sees("Nothing to show yet", VIEW);
    write("currencies.json", json.slice(0, json.indexOf("Yen")));
    await app.sees(/Line \d+: the value is not finished/, VIEW);
    await app.screenshots("preview-half-written");
    write("currencies.json", json.replace("Yen", "Japanese yen"));
    await app.sees("Japanese yen", VIEW);
    assert.doesNotMatch(await app.text(VIEW), /name: "Euro"|not finished/);
  });

  await t.test("gives way to the text when nothing parses", async () => {
    await show("broken.json");
    await app.sees("not JSON at all", "[aria-label='Whole file']");
    await app.sees("Shown as text. Line 1: expected a value");
  });
});

test("a patch is shown file by file", async (t) => {
  const { app, show, begins } = await browse(t, { "rounding.patch": sample("rounding.patch") });
  await show("rounding.patch");
  await begins("button b", ["shop/money.py", "notes.txt → docs/notes.txt", "shop/units.py"]);
  await app.sees("Round per currency", VIEW);
  await begins("[data-kind=added] span span", ["from"]);
  await app.screenshots("preview-patch");
  await app.click("shop/money.py", VIEW);
  await app.seesNo("quantize", VIEW);
  await app.sees("MINOR_UNITS = ", VIEW);
});
