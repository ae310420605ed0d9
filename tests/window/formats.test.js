// Notebooks, workbooks, databases, Word files and PDFs.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { SEARCH } from "./harness/browse.js";
import { until } from "./harness/index.js";
import { FILE, LIST, openFile, pressOn, review, TOASTS } from "./harness/review.js";

const SAMPLES = ["libreoffice.xlsx", "pandas.parquet", "report.docx", "report.pdf", "sales.ipynb", "shop.db"];
const sample = (name) => fs.readFileSync(path.join(import.meta.dirname, "../formats/samples", name));
const MATHS =
  "# Fees\n\nFrom $5 to $10, or $\\sqrt{x_1 + x_2}$ each. **「注意」**です。\n\n$$\\sum_{i=1}^n \\frac{a_i}{2}$$\n";
const TOML = '# Who we are\n[package]\nname = "shop"  # stays\nversion = "1.0"\n\n[dependencies]\nserde = "1"\n';

test("each format is read, compared and decided in its own terms", async (t) => {
  const files = { "Cargo.toml": TOML, "../next/Cargo.toml": TOML.replace("1.0", "1.1") + 'regex = "2"\n' };
  for (const name of SAMPLES)
    Object.assign(files, { [name]: sample(`old-${name}`), [`../next/${name}`]: sample(`new-${name}`) });
  Object.assign(files, { "../next/fees.md": MATHS, "../next/half.xlsx": sample("new-pandas.xlsx").subarray(0, 900) });
  const { app, cwd, read, changed } = await review(t, files, "cp -r ../next/. .");
  const texts = (css) =>
    app.browser.execute((css) => [...document.querySelectorAll(css)].map((it) => it.textContent), css);
  const shows = (css, expected) => until(async () => !assert.deepEqual(await texts(`${FILE} ${css}`), expected), css);
  const drawn = (count) => {
    const widths = (css) => [...document.querySelectorAll(css)].filter((it) => it.naturalWidth > 0).length;
    return until(async () => (await app.browser.execute(widths, `${FILE} img`)) >= count, `${count} images`);
  };

  await t.test("a workbook, sheet by sheet", async () => {
    await openFile(app, "libreoffice.xlsx");
    await app.sees("=D6*0.25", FILE);
    await app.sees("Formula replaced", LIST);
    await app.screenshots("workbook-changes");
    await pressOn(app, "Figs", "r");
    await app.sees("decided whole", TOASTS);
    await pressOn(app, "Figs", "j", "j", "j");
    await app.sees("25%", FILE);
    await app.click("Sheets", FILE);
    await app.sees("$1,250.00", FILE);
    await app.screenshots("workbook");
    await app.click("Formulas", FILE);
    await app.sees("=D8*0.2", FILE);
    await app.click("Rates", FILE);
    await app.sees("south", FILE);
  });

  await t.test("a database and a Parquet file", async () => {
    await openFile(app, "shop.db");
    await shows("pre [data-kind=added]", ["CREATE INDEX by_item ON items (item);"]);
    await app.sees("NULL", FILE);
    await app.screenshots("database-changes");
    await app.click("Tables", FILE);
    await app.fill(`${FILE} ${SEARCH}`, "ric");
    await app.sees("1 of 3 rows", FILE);
    await app.click("endless", FILE);
    await app.sees("Belay does not run it", FILE);
    await openFile(app, "pandas.parquet");
    await app.click("Rows", FILE);
    await app.click("Schema", FILE);
    await app.sees("INT64 count", FILE);
    await app.screenshots("parquet");
  });

  await t.test("a Word file, word by word", async () => {
    await openFile(app, "report.docx");
    await shows("ins[data-class=changed]", ["nine", "25"]);
    await drawn(1);
    await app.screenshots("word-changes");
    await pressOn(app, "nine", "Shift+A");
    await until(async () => !(await changed()).includes("report.docx"), "the file to be accepted");
  });

  await t.test("a PDF, by its words and its looks", async () => {
    await openFile(app, "report.pdf");
    await shows("li ins", ["nine"]);
    await drawn(2);
    await app.screenshots("pdf-changes");
    await pressOn(app, "nine", "j");
    await app.sees("it looks different", FILE);
    await app.click("Pages", FILE);
    await app.fill(`${FILE} ${SEARCH}`, "nine per");
    await shows("[data-found]", ["nine ", "per "]);
    await app.screenshots("pdf");
  });

  await t.test("a notebook, cell by cell", async () => {
    await openFile(app, "sales.ipynb");
    await app.sees("1 of 3 changes", FILE);
    await drawn(2);
    await app.screenshots("notebook-changes");
    await pressOn(app, "0.25", "r");
    await app.sees("of 2 changes", FILE);
    assert.equal(read("sales.ipynb"), String(sample("new-sales.ipynb")).replace("rate = 0.25", "rate = 0.2"));
    await app.click("Notebook", FILE);
    await app.sees("KeyError", FILE);
    await app.screenshots("notebook");
  });

  await t.test("TOML, maths, and a file that is cut short", async () => {
    await openFile(app, "Cargo.toml");
    await app.sees("regex", FILE);
    await app.screenshots("toml-changes");
    await pressOn(app, "1.1", "r");
    await until(() => read("Cargo.toml") === `${TOML}regex = "2"\n`, "the version to go back");
    await openFile(app, "fees.md");
    await app.sees("From $5 to $10", FILE);
    await shows("article strong", ["「注意」"]);
    await shows("article :is(msqrt, mfrac)", ["x1+x2", "ai2"]);
    await app.screenshots("maths");
    await openFile(app, "half.xlsx");
    await app.sees("only partly written", FILE);
    await app.screenshots("workbook-damaged");
  });

  await t.test("the old version opens in its application", async () => {
    app.script("xdg-open", 'cp "$1" ~/opened');
    await openFile(app, "report.pdf");
    await app.command("Open the old version in its application");
    const opened = path.join(cwd, "../opened");
    await until(() => fs.existsSync(opened) && fs.readFileSync(opened).equals(sample("old-report.pdf")), "the copy");
  });
});
