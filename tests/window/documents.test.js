import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { chart, colourAt, drag } from "./harness/pictures.js";
import { FILE, LIST, openFile, pressOn, review } from "./harness/review.js";

const DIAGRAM = "```mermaid\nflowchart LR\n  Price --> Round --> Invoice\n```\n\n";
const REPORT = fs
  .readFileSync(path.join(import.meta.dirname, "samples/report.md"), "utf8")
  .replace("## Still to do", `${DIAGRAM}$&`);

/** Opens the window on a turn that changed the files `before` into those `after`. */
async function changed(t, before, after) {
  const next = Object.fromEntries(Object.entries(after).map(([name, content]) => [`../next/${name}`, content]));
  const project = await review(t, { ...before, ...next }, "cp -r ../next/. .");
  const page = (script, ...args) => project.app.browser.execute(script, ...args);
  const texts = (css) => page((css) => [...document.querySelectorAll(css)].map((it) => it.textContent), css);
  const shows = (css, expected) => until(async () => !assert.deepEqual(await texts(`${FILE} ${css}`), expected), css);
  return { ...project, page, shows };
}

test("a document's changes are marked in the page, and decided there", async (t) => {
  const edits = [
    ["are now rounded", "are always rounded"],
    ["example.com/iso-4217", "example.org/iso-4217"],
    ["|     84 |       2 |\n", "|     84 |       3 |\n| CHF      |     12 |       1 |\n"],
    ["- [ ] Round ~~", "- [x] Round ~~"],
    ["  - Only those not yet paid\n", "\n## Next\n\nAsk *finance* about refunds.\n"],
  ];
  const edited = edits.reduce((text, [from, to]) => text.replace(from, to), REPORT);
  const long = Array.from({ length: 500 }, (_, n) => `Paragraph ${n} says little.\n\n`).join("");
  const {
    app,
    read,
    shows,
    page,
    changed: pending,
  } = await changed(
    t,
    { "a/report.md": REPORT, "a/chart.png": chart(60, 120, 90), "a/prices.csv": "sku,price\nA1,5\n", "b.md": long },
    {
      "a/report.md": edited,
      "b.md": long.replace("200 says little", "200 says much").replace("450 says", "450 means"),
    },
  );
  const CURRENT = "[data-compare] [data-current]";

  await t.test("word by word, with what rendering would hide", async () => {
    await openFile(app, "report.md");
    await shows("del[data-class=changed]", ["now", "com", "2"]);
    await shows("ins[data-class=changed]", ["always", "org", "3", "\n"]);
    await app.sees("1 of 6 changes", FILE);
    const widths = () => page(() => [...document.querySelectorAll("article img")].map((it) => it.naturalWidth > 0));
    await until(async () => (await widths()).join() === "true,true", "the chart and the diagram");
    await app.screenshots("document-changes");
  });

  await t.test("by keys and by buttons", async () => {
    await pressOn(app, "always", "r");
    await app.sees("1 of 5 changes", FILE);
    assert.equal(
      read("a/report.md"),
      edits.slice(2).reduce((text, [from, to]) => text.replace(from, to), REPORT),
    );
    await pressOn(app, "JPY", "j");
    await app.sees("CHF", CURRENT);
    await app.click("Changes only", FILE);
    await app.seesNo("EUR", FILE);
    await app.screenshots("document-changes-only");
    await app.click("Revert this change", CURRENT);
    await app.sees("of 4 changes", FILE);
    assert.match(read("a/report.md"), /\| +3 \|\n\n### By month/);
    await app.click("Changes only", FILE);
  });

  await t.test("a comment names its lines, and a link opens its file", async () => {
    await pressOn(app, "EUR", "k", "c");
    await app.sees("JPY | 84 | 3", "[aria-label='Write a comment']");
    await app.press("Escape");
    await app.click("Document", FILE);
    await (await app.find("[data-preview] img[alt^=Diagram]")).scrollIntoView(false);
    await app.screenshots("document-diagram");
    await app.click("the price list", FILE);
    await app.sees("prices.csv", `${FILE} h2`);
    await app.click("To review");
  });

  await t.test("a long one opens at its first change, and goes on to the next", async () => {
    await openFile(app, "b.md");
    await app.click("Marked", FILE);
    for (const text of ["200 says", "450"]) {
      await app.sees(text, CURRENT);
      await pressOn(app, text, "a");
    }
    await until(async () => (await pending()).join() === "a/report.md");
  });
});

test("a changed cell beyond the edge of a wide table is brought into view", async (t) => {
  const row = (cell) => `|${` ${cell} |`.repeat(30)}`;
  const table = (last) => `${row("Heading")} Last |\n${row("-")} - |\n${row("unchanged")} ${last} |\n`;
  const { app, page } = await changed(t, { "wide.md": table("old") }, { "wide.md": table("new") });
  await app.sees("1 of 1 change", FILE);
  const isInView = () => {
    const word = document.querySelector("ins[data-class=changed]");
    return word?.getBoundingClientRect().right <= word?.closest("table").getBoundingClientRect().right;
  };
  await until(() => page(isInView), "the changed cell");
  await app.screenshots("document-wide-table");
});

test("images, pages and other files are shown and compared", async (t) => {
  const html = (total) =>
    `<link rel=stylesheet href=site.css><link rel=stylesheet href=other.css media=print>
    <link rel="alternate stylesheet" title=Black href=other.css>
    <body class=report><h1>Sales</h1><p>Total: ${total}</p><img src=chart.png width=120>`;
  const sheet = (colour) =>
    `.report { background: ${colour}; font-family: sans-serif } h1::after { content: " </style>" }`;
  const { app, page, read, write } = await changed(
    t,
    {
      "other.css": ".report { background: black }",
      "chart.png": chart(60, 120, 90),
      "index.html": html(270),
      "site.css": sheet("#fee"),
      "data.bin": "%PDF-1\0",
    },
    {
      "chart.png": chart(60, 170, 90),
      "index.html": html(320),
      "site.css": sheet("#efe"),
      "data.bin": `%PDF-1.7\0${"More bytes. ".repeat(200)}`,
      "logo.svg": `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100"><circle cx="100" cy="50" r="40" fill="teal"/></svg>`,
    },
  );
  const sheets = () => page(() => [...document.querySelectorAll("[data-sheet]")].map((it) => it.style.cssText));

  await t.test("side by side, zoomed and panned as one", async () => {
    await openFile(app, "chart.png");
    await app.sees(/Before 280 × 240 · PNG[^]*After 280 × 240/, FILE);
    await app.screenshots("image-beside");
    await drag(app, "[data-sheet]");
    await app.press("+", "+", "+");
    await app.sees("338%", FILE);
    const [before] = await sheets();
    await drag(app, "[data-pans]", 60, 0);
    await until(async () => (await sheets())[0] !== before, "the image to move");
    assert.equal(new Set(await sheets()).size, 1);
    await app.screenshot("image-zoomed");
    await app.press("0");
  });

  await t.test("by swipe, and by difference", async () => {
    await app.click("Swipe", FILE);
    await drag(app, "[data-sheet]");
    await app.screenshot("image-swipe");
    await app.command("Compare images: difference");
    await app.sees("2,000 pixels differ (3.0%)", FILE);
    write("chart.png", chart(60, 130, 90));
    await app.sees("400 pixels differ", FILE);
    await app.screenshot("image-difference");
  });

  await t.test("a page before and after, each with its own style sheet", async () => {
    await openFile(app, "index.html");
    await until(async () => (await colourAt(app, "iframe[title=Before]")) === "255,238,238");
    await until(async () => (await colourAt(app, "iframe[title=After]")) === "238,255,238");
    await app.screenshots("page-changes");
    await pressOn(app, "Total: 320", "r");
    await app.seesNo("index.html", LIST);
    assert.equal(read("index.html"), html(270));
  });

  await t.test("a drawing, and bytes", async () => {
    await openFile(app, "logo.svg");
    await until(async () => (await colourAt(app, "[data-sheet]")) === "0,128,128");
    await openFile(app, "data.bin");
    await app.sees(/7 bytes → 2.4 KiB[^]*application\/pdf[^]*25 50 44 46/, FILE);
    await app.screenshot("bytes");
  });

  await t.test("every format, and one with too many pixels", async () => {
    const jpeg = () => {
      const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 48 });
      canvas.getContext("2d").fillRect(0, 0, 64, 48);
      return canvas.toDataURL("image/jpeg").split(",")[1];
    };
    const gif = "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=";
    write("a.jpg", Buffer.from(await page(jpeg), "base64"));
    const photo = Buffer.from(await page(jpeg), "base64");
    const turned = Buffer.from("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000", "hex");
    write("a2.jpg", Buffer.concat([photo.subarray(0, 2), turned, photo.subarray(2)]));
    write("b.webp", Buffer.from("UklGRiIAAABXRUJQVlA4IBYAAAAwAQCdASoBAAEADsD+JaQAA3AAAAAA", "base64"));
    write("c.gif", Buffer.from(gif, "base64"));
    write("d.gif", Buffer.from(gif, "base64").fill(0x70, 6, 10));
    await app.click("All files");
    const show = (name) => app.click(name, "[role=tree][aria-label='All files']");
    await show("a2.jpg");
    await app.sees("48 × 64 · JPEG", FILE);
    await until(() => page(() => document.querySelector("[data-sheet] img").naturalWidth === 48), "the photo to stand");
    for (const [name, about] of Object.entries({ "a.jpg": "48 · JPEG", "b.webp": "1 · WebP", "c.gif": "1 · GIF" })) {
      await show(name);
      await app.sees(about, FILE);
      await until(() => page(() => document.querySelector("[data-sheet] img").naturalWidth > 0), `${name} to be drawn`);
      assert.equal(await app.text("[data-preview] [data-tone=warning]"), "");
    }
    await show("d.gif");
    await app.sees(/not drawn[^]*28784 × 28784 pixels is more than Belay draws/, FILE);
    await app.screenshot("image-refused");
  });
});

test("a large document shows what is around its changes, and a new step renumbers the rest", async (t) => {
  const parts = Array.from({ length: 3000 }, (_, at) => `## Part ${at}\n\n${"Some words of prose. ".repeat(20)}\n\n`);
  const book = (...steps) => parts.join("") + steps.map((step, at) => `${at + 1}. ${step}\n`).join("");
  const before = book("Weigh", "Mix", "Bake");
  const { app, read } = await changed(t, { "book.md": before }, { "book.md": book("Weigh", "Sift", "Mix", "Bake") });
  await app.sees(/1 of 1 change[^]*5,991 unchanged blocks of this large document left out/, FILE);
  await app.screenshots("large-document");
  await pressOn(app, "Sift", "r");
  await app.seesNo("book.md", LIST);
  assert.ok(read("book.md") === before);
});
