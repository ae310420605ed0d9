import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";

const VIEW = "[data-preview]";
const SCROLLER = `${VIEW} [data-scroller]`;
const SEARCH = `${VIEW} [role=searchbox]`;
const SAMPLES = path.join(import.meta.dirname, "samples");

const sample = (name) => fs.readFileSync(path.join(SAMPLES, name), "utf8");
const repeat = (count, line) => Array.from({ length: count }, (_, at) => line(at + 1)).join("");

/** Opens the window on a folder of unchanged files. */
async function browse(t, files) {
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
    write: (name, content) => fs.writeFileSync(path.join(cwd, name), content),
    append: (name, content) => fs.appendFileSync(path.join(cwd, name), content),
    show: (name) => app.click(name, "[role=tree][aria-label='All files']"),
    /** Waits until the first matches have these texts. */
    begins: (css, expected) =>
      until(async () => !assert.deepEqual((await texts(`${VIEW} ${css}`)).slice(0, expected.length), expected), css),
    scrollTo: (top) => page((css, top) => void (document.querySelector(css).scrollTop = top), SCROLLER, top),
    /** The text that the reader has near the top of the view. */
    atTop: () =>
      page((css) => {
        const { left, top } = document.querySelector(css).getBoundingClientRect();
        return document.elementFromPoint(left + 100, top + 40).closest("[data-index], [role]").textContent;
      }, SCROLLER),
  };
}

const column = (number) => `[role=gridcell][aria-colindex="${number}"]`;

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
    const opened = path.join(app.root, "opened");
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

test("a table", async (t) => {
  const { app, show, append, begins, scrollTo, atTop, texts } = await browse(t, {
    "prices.csv": sample("prices.csv"),
    "big.csv": `id,name\n${repeat(40_000, (n) => `${n},item ${n}\n`)}`,
    "latin.csv": Buffer.from("name,n\nCafé,1\n", "latin1"),
  });

  await t.test("sorts by value, filters, and keeps both through an update", async () => {
    await show("prices.csv");
    await app.sees("Spring price list", VIEW);
    await (await app.find("[role=columnheader][title*=price]")).click();
    await begins(column(4), ["0,00", "7,90", "14,50"]);
    await (await app.find(column(2))).click();
    await app.screenshots("preview-table");
    await app.fill(SEARCH, "TEA");
    await begins(column(2), ["Tea strainer", "Tea whisk"]);
    append("prices.csv", "0099;Tea scoop;EUR;9,00;4;2026-03-02;\n");
    await begins(column(2), ["Tea strainer", "Tea scoop", "Tea whisk"]);
  });

  await t.test("works from the keyboard", async () => {
    await app.press("ArrowDown", "Home", "ArrowLeft");
    await begins("output", ["0018"]);
    await app.press("Enter");
    await begins(column(1), ["0012", "0018", "0099"]);
    await app.press("Ctrl+c");
    await app.press("/", "Ctrl+v");
    await app.sees("1 of 9 rows", VIEW);
  });

  await t.test("draws only the rows in sight, and keeps its place", async () => {
    await show("big.csv");
    await app.sees("40,000 rows", VIEW);
    await scrollTo(28 * 30_000);
    await app.sees("item 30001", VIEW);
    assert.ok((await texts(`${VIEW} [role=row]`)).length < 100);
    append("big.csv", "40001,late\n");
    await app.sees("40,001 rows", VIEW);
    assert.match(await atTop(), /30001$/);
  });

  await t.test("offers encodings when its bytes do not decode", async () => {
    await show("latin.csv");
    await app.sees("Line 2 has bytes that are not UTF-8", VIEW);
    await app.click("Encoding", VIEW);
    await app.screenshot("preview-encoding");
    await app.click("Western");
    await begins(column(1), ["Café"]);
    await app.seesNo("not UTF-8");
    await app.click("Text");
    await app.sees("Café,1", "[aria-label='Whole file']");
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

test("a log", async (t) => {
  const { app, show, append, begins, scrollTo, atTop, texts } = await browse(t, {
    "server.log.1": sample("server.txt").replace("ready", "\x1b[32mready\x1b[0m"),
    "busy.log": repeat(60_000, (n) => `INFO request ${n}\n`),
  });

  await t.test("is searched, and filtered by level with its stack traces", async () => {
    await show("server.log.1");
    await begins("[role=listitem] [style*=add]", ["ready"]);
    await app.fill(SEARCH, "quote");
    await app.sees("1 of 4", VIEW);
    await app.press("Enter");
    await app.sees("2 of 4", VIEW);
    await app.screenshots("preview-log");
    await app.press("Shift+Enter", "Shift+Enter");
    await app.sees("4 of 4", VIEW);
    await app.click("Error", VIEW);
    await app.seesNo("ready", VIEW);
    assert.equal((await texts(`${VIEW} [role=listitem]`)).length, 3);
  });

  await t.test("follows its end until the reader scrolls away", async () => {
    await show("busy.log");
    await app.sees(/request 60000[^]*Showing the last 50,000 lines/, VIEW);
    append(
      "busy.log",
      repeat(100, (n) => `WARN late ${n}\n`),
    );
    await app.sees("late 100", VIEW);
    await scrollTo(20 * 1000);
    await app.sees(/request 11101[^]*Follow/, VIEW);
    const before = await atTop();
    append("busy.log", Buffer.from("ERROR last \xff\n", "latin1"));
    await app.sees("not UTF-8", VIEW);
    assert.equal(await atTop(), before);
    await app.click("Follow", VIEW);
    await app.sees("ERROR last", VIEW);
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

test("hostile files stay text, and fetch nothing", async (t) => {
  const requests = [];
  const server = http.createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;
  const markup = `<img src=${url} onerror=window.ran=1>`;
  const { app, show, page } = await browse(t, {
    "a.md": `# Title\n\n${markup} ![remote](${url}) [run](javascript:window.ran=1) [file](b.csv)\n
<script>window.ran=1</script><iframe src=${url}></iframe><meta http-equiv=refresh content="0;${url}">\n
<div id=root style="position:fixed;inset:0;background:url(${url})">cover</div>\n\n\`${markup}\`\n`,
    "b.csv": `${markup},n\n${markup},\u202e1\n`,
    "c.json": JSON.stringify({ [markup]: markup }),
    "d.log": `ERROR \x1b]8;;${url}\x07${markup}\x1b]8;;\x07\n`,
    "e.patch": `--- a/x\n+++ b/${markup}\n@@ -0,0 +1 @@\n+${markup}\n`,
  });
  const home = await page(() => location.href);

  for (const [name, kind] of Object.entries({
    "a.md": "markdown",
    "b.csv": "table",
    "c.json": "tree",
    "d.log": "log",
    "e.patch": "patch",
  })) {
    await show(name);
    await app.sees(markup, `[data-preview=${kind}]`);
    const live = ":is(img, script, iframe, meta, [href], [src], [onerror], #root, [style*=fixed])";
    assert.equal(await page((css) => document.querySelectorAll(css).length, `${VIEW} ${live}`), 0, name);
    if (kind === "table") await app.sees("‹U+202E›1", VIEW);
    if (kind === "markdown") await page(() => document.querySelectorAll("article *").forEach((part) => part.click?.()));
  }
  assert.deepEqual(await page(() => [location.href, "ran" in window]), [home, false]);
  assert.deepEqual(requests, []);
});
