import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { FILE, LIST, openFile, pressOn, review } from "./harness/review.js";

const CURRENT = `${FILE} [role=treeitem][aria-selected=true]`;
const PATH = `${FILE} output[aria-label=Path]`;

const WORKFLOW = `# Runs on every push
name: Release
jobs:
  build:
    timeout: 30 # minutes
    cache: true
    steps:
      - name: Check out
        uses: checkout@v4
      - name: Test
        run: |
          npm ci
          npm test -- --coverage
          npm run lint
`;
const EDITED = WORKFLOW.replace("30", "45")
  .replace("    cache: true\n", "")
  .replace("      - name: Test", "      - name: Set up <b>Node</b>\n        with: { version: 24 }\n$&")
  .replace("--coverage", "--bail");

test("YAML values are walked and decided from the keyboard, with comments kept", async (t) => {
  const { app, read, write, turn, changed } = await review(t, { "ci.yml": WORKFLOW });
  write("../edited", EDITED);
  await turn("cp ../edited ci.yml");
  await app.sees("4 values", LIST);
  await openFile(app, "ci.yml");
  await app.sees("2 changed, 1 added, 1 removed", FILE);
  await app.sees(/timeout:\s*30\s*45/, CURRENT);
  await app.sees("Set up <b>Node</b>", FILE);
  await app.seesNo("checkout", FILE);

  await pressOn(app, "1 of 4", "j", "j", "j");
  await app.sees("bail", "[aria-label=After] b");
  await app.screenshots("tree-changes");
  await pressOn(app, "4 of 4", "k", "r");
  await app.sees("/jobs/build/steps/1/run", PATH);
  assert.doesNotMatch(read("ci.yml"), /Node|version/);
  await pressOn(app, "3 of 3", "r");
  await pressOn(app, "2 of 2", "r");
  await app.sees("1 of 1", FILE);
  assert.equal(read("ci.yml"), WORKFLOW.replace("30", "45"));

  await pressOn(app, "1 of 1", "c");
  await app.sees("ci.yml, /jobs/build/timeout");
  await app.press("Escape");

  await app.command("Show all values");
  await app.sees("checkout", FILE);
  await app.click("Accept", CURRENT);
  await until(async () => (await changed()).length === 0);
});

test("a long file opens at its first change, and a path leads to any value", async (t) => {
  const items = Array.from({ length: 20_000 }, (_, at) => `{"id":${at},"stock":{"count":9007199254740993}}`);
  const { app, read } = await review(
    t,
    { "items.json": `[\n${items.join(",\n")}\n]\n`, "same.json": '{"a":1,"b":2}\n' },
    String.raw`sed -i -E '/"id":(9000|15000),/s/993/992/' items.json; echo '{ "b": 2, "a": 1 }' > same.json`,
  );
  await openFile(app, "same.json");
  await app.sees("The values are the same", FILE);

  await openFile(app, "items.json");
  // The warning is found in the background, and moves the button down.
  await app.sees("had a long number rounded", FILE);
  await app.click("All values", FILE);
  await app.sees("9001", FILE);
  await app.sees(/9007199254740993\s*9007199254740992/, CURRENT);
  await app.screenshots("tree-changes-all");
  await pressOn(app, "1 of 2", "r");
  await app.sees("/15000/stock/count", PATH);
  assert.equal(read("items.json").match(/740992/g).length, 1);

  await app.click("Tree", FILE);
  await app.sees("20,000 items", FILE);
  await app.command("Go to a path");
  await app.fill(`${FILE} input[aria-label='Go to a path']`, "/17000/stok");
  await app.press("Enter");
  await app.sees("No “stok”", FILE);
  await app.fill(`${FILE} input[aria-label='Go to a path']`, ".[17000].stock.count");
  await app.press("Enter");
  await app.sees("count: 9007199254740993", CURRENT);
  await app.screenshots("tree-path");
  await app.click(".[17000]", PATH);
  await app.sees("17000: 2 keys", CURRENT);
});
