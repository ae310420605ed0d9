// The one scroll of all files: its folds, flags, comments and editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { withAgent } from "./harness/recorder.js";
import { FILE, lines, openFile, pressOn, review, REVIEW, SCROLL, TOASTS, topOfLine } from "./harness/review.js";

const CURRENT = "[data-change=current]";
const EDITOR = "[aria-label='Edit in place']";

const wheel = (app, by) =>
  app.browser.execute((css, by) => void (document.querySelector(css).scrollTop += by), SCROLL, by);

test("files run on in one scroll, which holds its place, and keys decide only what shows", async (t) => {
  const names = Array.from({ length: 300 }, (_, at) => `f${100 + at}.txt`);
  const files = Object.fromEntries(names.map((name) => [name, lines(30).replaceAll("line", name)]));
  const { app, cwd, turn, read, changed } = await review(
    t,
    files,
    String.raw`sed -i -E 's/^(f...)\.txt (10|12)$/\2\1\2 is new/' *`,
  );
  await app.sees(/10f10010 is new[^]*10f10110 is new/, SCROLL);
  // Two changes with a line between them are one.
  await pressOn(app, "12f10012 is new", "r");
  await until(() => read("f100.txt") === files["f100.txt"]);

  await wheel(app, 40_000);
  await app.sees(/^f2\d\d/, `${FILE} h2`);
  await app.sees("is new", FILE);
  const name = await app.text(`${FILE} h2`);
  const line = `${name.trim()} 13`;
  const top = await until(() => topOfLine(app, line));
  const before = names[names.indexOf(name.trim()) - 1];
  await turn(`seq 500 >> ${before}; seq 500 > f000.txt; sed -i '1i first' ${name}`);
  await app.belay(["accept", "f101.txt"], { cwd });
  await app.sees("Updated", FILE);
  await app.sees("To review 299", REVIEW);
  assert.equal(await topOfLine(app, line), top);
  assert.ok((await app.browser.execute(() => document.querySelectorAll("[data-file]").length)) < 15);

  await pressOn(app, "is new", "x", "a");
  await app.sees("out of sight", TOASTS);
  await app.sees("is new", FILE);
  assert.equal((await changed()).length, 299);

  const next = names[names.indexOf(name.trim()) + 1];
  await openFile(app, next);
  await app.find(`${FILE} [data-line=added]`).then((row) => row.click({ button: "right" }));
  await app.screenshot("scroll-menu");
  await app.click("Revert this line only");
  await until(() => !/^10f/m.test(read(next)) && /^12f/m.test(read(next)));
});

const check = (name, sum) => `def test_${name}(order):
    order.add_line("${name}", price=Money("${sum}"), quantity=1)
    result = refund(order, reason="${name}", fee=Money("1.50"))
    assert result.amount == Money("${sum}")
    assert result.reason == "${name}"
    assert order.history[-1].label == "refund of ${name}"
`;
const MOVED = [check("damaged", "4.00"), check("late", "18.50"), check("wrong", "7.25")].join("\n\n");
const KEPT = "def test_empty(order):\n    assert not order.lines\n";
const caller = (name, call) =>
  `class ${name}:\n    """One page."""\n\n    kind = "${name}"\n    width = 80\n\n    def show(self, order):\n        return ${call}(order)\n`;
const lock = (...packages) =>
  `version = 4\n${packages.map(([name, version]) => `\n[[package]]\nname = "${name}"\nversion = "${version}"\nsource = "registry+https://example.com/index"\n`).join("")}`;
const project = (call, rest) => ({
  ...Object.fromEntries(
    ["Cart", "Mail", "Report"].map((name) => [`shop/${name.toLowerCase()}.py`, caller(name, call)]),
  ),
  ...rest,
});
const BEFORE = project("total", {
  "Cargo.lock": lock(["csv", "1.3.0"], ["itoa", "1.0.1"]),
  "prices.csv": "sku,price\nA,1\nB,2\n",
  "shop/tax.py": "def rate(country):\n    return {'de':19,'fr':20}[country]\n",
  "tests/test_billing.py": `${KEPT}\n\n${MOVED}`,
});
const AFTER = project("gross_total", {
  "Cargo.lock": lock(["csv", "1.4.0"], ["itoa", "1.0.1"], ["ryu", "1.0.2"]),
  "prices.csv": "sku,price\nA,1\nB,3\n",
  "shop/tax.py": 'def rate(country):\n    return {"de": 19, "fr": 20}[country]\n',
  "tests/test_billing.py": KEPT,
  "tests/test_refunds.py": MOVED.replace('amount == Money("18.50")', "amount"),
});

test("what is mechanical folds, and an edit in a move stands out, is asked about and is reverted alone", async (t) => {
  const { app, turn, read, received, is, changed } = await withAgent(t, BEFORE);
  await is("idle");
  await turn(`cp -R ${app.folder("after", AFTER)}/. .`);
  await app.press("Ctrl+Shift+X");
  // The list is put in order when the groups are known, which would move the row from under the click.
  await app.sees("total → gross_total");
  await openFile(app, "cart.py");
  await app.sees(/An example of 3 places: total → gross_total[^]*1 place: total[^]*Formatting only/, SCROLL);
  await app.sees(/unchanged lines\s+class Cart/, FILE);
  await app.seesNo('"de": 19', SCROLL);
  await app.screenshots("scroll-folds");
  await openFile(app, "tax.py");
  await pressOn(app, "Formatting only", "Enter");
  await app.sees('"de": 19', FILE);
  await openFile(app, "mail.py");
  await pressOn(app, "Revert group", "r");
  await until(() => ["cart", "mail", "report"].every((name) => read(`shop/${name}.py`) === BEFORE[`shop/${name}.py`]));
  await openFile(app, "Cargo.lock");
  await app.sees(/csv 1\.3\.0 → 1\.4\.0\s+ryu 1\.0\.2/, FILE);

  await openFile(app, "test_refunds.py");
  await app.sees(
    /moved unchanged from tests\/test_billing\.py:\d+[^]*amount == Money\("18\.50"\)\s+assert result\.amount\s/,
    FILE,
  );
  await app.seesNo("damaged", FILE);
  await (await app.find(`${FILE} [data-fold=moved]`)).click({ button: "right" });
  await app.click("Go to where it came from");
  await app.sees(/test_billing\.py[^]*def test_damaged/, FILE);
  await openFile(app, "test_refunds.py");
  await pressOn(app, "Assertion weakened", "j");
  await app.sees("Edit", CURRENT);
  await app.screenshots("scroll-move");
  await app.click("Ask the agent why", "[data-flag=assertion-weakened]");
  await until(() => /test_refunds\.py, line \d+:\n>\s+assert result\.amount\n.*assertion-weakened/.test(received()));
  await is("idle");
  await app.sees("the line has not changed", FILE);
  await pressOn(app, "Assertion weakened", "r");
  await until(() => read("tests/test_refunds.py") === MOVED);
  assert.equal(read("tests/test_billing.py"), KEPT);
  await app.sees(/22 lines moved[^]*the line has changed/, SCROLL);
  await app.seesNo("Much shorter", REVIEW);
  await app.click("Resolve", SCROLL);
  await openFile(app, "test_refunds.py");
  await app.seesNo("the line has changed", FILE);
  await pressOn(app, "Accept group", "a");
  await until(async () => !(await changed()).includes("tests/test_refunds.py"));
});

test("what is typed into a comment or the editor outlasts a scroll and a change to the file", async (t) => {
  const files = { "a.py": lines(40).replaceAll("\n", "\r\n"), "b.txt": "" };
  const { app, cwd, turn, read, changed } = await review(
    t,
    files,
    "sed -i 's/line 20/twenty = 20/' a.py; seq 900 > b.txt",
  );
  await pressOn(app, "twenty", "c");
  await app.focusIsIn(`${FILE} textarea`);
  await app.type("far");
  await app.screenshots("scroll-comment");
  await wheel(app, 5000);
  await app.focusIsIn("[data-dock]");
  await app.press("a", "r", "Ctrl+Enter");
  await openFile(app, "a.py");
  await app.sees(/twenty = 20\s+You farar/, FILE);
  assert.deepEqual(await changed(), ["a.py", "b.txt"]);

  await pressOn(app, "twenty", "e");
  await app.focusIsIn(`${FILE} .cm-content`);
  await app.press("m", "y", "_");
  await app.screenshots("scroll-editor");
  await turn("sed -i '1i first\r' a.py");
  await app.sees(/my_twenty[^]*The file has changed since you began/, EDITOR);
  await app.press("x");
  await app.screenshot("scroll-stale");
  await app.click("Go on in the new version");
  await app.focusIsIn(`${FILE} .cm-content`);
  await app.press("Ctrl+Enter");
  await app.sees("Your edit", FILE);
  assert.equal(read("a.py"), `first\r\n${files["a.py"].replace("line 20", "my_xtwenty = 20")}`);
  await app.seesNo("Editing a.py");
  await app.seesNo("edited outside");
  await app.press("u");
  await until(() => read("a.py").includes("\ntwenty"));

  app.agent("codex", `for n in 5 6; do ${app.programs}/belay comment a.py:$n "Odd line $n."; done; cat`);
  await app.belay(["start", "codex"], { cwd });
  await app.sees(/line 4\s+codex Odd line 5\.[^]*Odd line 6/i, FILE);
  await app.screenshots("scroll-opinion");
  await app.click("Dismiss", FILE);
  await app.seesNo("Odd line 5", FILE);
  await app.click("Send to the agent", FILE);
  await app.sees("2 comments");
});
