import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { FILE, LIST, pressOn, review, TOASTS } from "./harness/review.js";

const GRID = "[aria-label='Changed cells']";
const CURRENT = `${GRID} [aria-current=true]`;
const PRICES = [
  "sku,name,currency,price",
  "A-0001,Tea tin,EUR,6.20",
  "A-0112,Tea whisk,JPY,1480.50",
  'A-0200,"Cups, set of 4",EUR,24.00',
  "A-0340,Iron kettle,JPY,9800.25",
  "B-0007,Sample pack,EUR,0.00",
  "B-0010,<b>Strainer</b>,EUR,3.10",
  "",
].join("\r\n");

test("cells and rows are decided from the keyboard, and every other byte stays", async (t) => {
  const edits = "s/1480.50/1481/; s/Iron kettle,JPY,9800.25/Tetsubin,JPY,9800/; /B-0007/d; s/3.10/3.20/";
  const script = `sed -i '${edits}' prices.csv; echo new > notes.txt`;
  const { app, read, changed } = await review(t, { "prices.csv": PRICES, "notes.txt": "old\n" }, script);
  await app.sees("4 rows", LIST);
  await pressOn(app, "notes.txt", "n");
  await app.sees("3 changed, 1 removed", FILE);
  await app.sees("<b>Strainer</b>", GRID);
  await app.seesNo("Tea tin", GRID);
  await app.screenshots("cells");

  await pressOn(app, "Tea whisk", "a", "ArrowRight", "ArrowRight");
  await app.sees("Revert cell", FILE);
  await app.sees("Tetsubin", CURRENT);
  await app.screenshot("cell");
  await app.seesNo("Tea whisk", GRID);
  await pressOn(app, "Tetsubin", "r");
  await until(() => read("prices.csv").includes("Iron kettle,JPY,9800\r\n"), "the name alone to come back");
  await app.seesNo("Tetsubin", GRID);
  await pressOn(app, "Sample pack", "j", "r");
  await app.seesNo("removed", FILE);
  assert.equal(
    read("prices.csv"),
    PRICES.replace("1480.50", "1481").replace("9800.25", "9800").replace("3.10", "3.20"),
  );

  await app.press("c");
  await app.sees("row B-0010");
  await app.press("Escape");
  await (await app.find(`${GRID} [role=columnheader][aria-haspopup]`)).click();
  await app.click("Revert the column’s 2 changed cells");
  await until(async () => (await changed()).join() === "notes.txt", "the table to be settled");
  assert.equal(read("prices.csv"), PRICES.replace("1480.50", "1481"));
  await app.click("Undo", TOASTS);
  await app.sees("2 rows", LIST);
});

test("a re-sort and changed columns are single facts, and the key can be changed", async (t) => {
  const { app, read, write, turn } = await review(t, { "prices.csv": PRICES });
  const [header, ...rows] = PRICES.replace("Tea tin", "Caddy").trim().split("\r\n");
  const reshaped = [header.replace("price", "cost,stock"), ...rows.toReversed().map((row, at) => `${row},${at * 7}`)];
  write("../reshaped", `${reshaped.join("\r\n")}\r\n`.replace(/,(currency|EUR|JPY)/g, ""));
  await turn("cp ../reshaped prices.csv");
  await app.sees("Rows re-sorted by sku, descending", FILE);
  await app.click("Changed rows only", FILE);
  await app.sees("Iron kettle", GRID);
  await app.screenshots("reshaped");

  await app.command("Match rows by");
  await app.screenshot("key-menu");
  await app.click("name", "[role=menu]");
  await app.sees("1 added, 1 removed", FILE);
  await app.command("Match rows by");
  await app.click("Whatever matches the most");
  await app.sees("1 changed", FILE);

  await (await app.find(`${FILE} [aria-current]:not([role])`)).click();
  await pressOn(app, "Rows re-sorted", "r");
  await app.seesNo("Rows re-sorted", FILE);
  await app.screenshot("column");
  for (const column of ["currency · Removed", "cost · Renamed from price", "stock · Added"]) {
    const before = read("prices.csv");
    await app.sees(column, FILE);
    await app.click("Revert column", FILE);
    await until(() => read("prices.csv") !== before, `“${column}” to be reverted`);
  }
  assert.equal(read("prices.csv"), PRICES.replace("Tea tin", "Caddy"));
});

test("a long table opens near its first change, and J finds the next on another page", async (t) => {
  const rows = Array.from({ length: 20_000 }, (_, at) => `${at};item ${at};${at % 90},50\n`);
  const files = { "stock.CSV": `\ufeffStock list\n\nid;name;price\n${rows.join("")}` };
  const { app } = await review(t, files, "sed -i 's/item 9000;/first;/; s/item 17000;/second;/' stock.CSV");
  await app.sees("2 changed", FILE);
  await app.command("Show unchanged rows");
  await app.sees("item 8999", GRID);
  await app.sees("first", CURRENT);
  await pressOn(app, "first", "j");
  await app.sees("second", CURRENT);
  await app.sees("item 17001", GRID);
  await app.screenshot("long");
  await app.press("End");
  await app.sees("item 19999", CURRENT);

  await app.click("Layout", FILE);
  await app.click("Data");
  await app.sees("B", `${GRID} [role=columnheader]:nth-of-type(2)`);
});
