import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { DIALOG, edit, FILE, lines, LIST, openFile, pressOn, review, REVIEW, TOASTS } from "./harness/review.js";

const GROUPS = "[aria-label='Mechanical groups']";
const DOCK = "[aria-label=Agent]";
const PROGRESS = "[data-progress]";

const REFUND = `def refund(order, fee):
    if not order.is_paid:
        raise ValueError("this order was never paid")
    amount = sum(line.price * line.quantity for line in order.lines)
    return max(amount - fee, 0)
`;
const user = (name, call) => `import billing\n\n\ndef ${name}(order):\n    return billing.${call}(order)\n`;
const users = (call) =>
  Object.fromEntries(["cart", "mail", "report"].map((name) => [`shop/${name}.py`, user(name, call)]));
const BEFORE = {
  "README.md": "# Shop\n",
  "shop/billing.py": `def total(order):\n    return order.net + order.tax\n\n\n${REFUND}`,
  "shop/rates.py": "STANDARD_RATE = 19\n",
  "tests/test_tax.py": "import pytest\n\n\ndef test_reverse_charge(order):\n    assert order.tax == 0\n",
  ...users("total"),
};
const AFTER = {
  "README.md": "# Shop\n\nRefunds have a module of their own.\n",
  "shop/billing.py": "def gross_total(order):\n    return order.net + order.tax\n",
  "shop/refunds.py": `${REFUND}\n\ndef partial_refund(order, lines):\n    return sum(line.price for line in lines)\n`,
  "tests/test_tax.py": BEFORE["tests/test_tax.py"].replace("def ", '@pytest.mark.skip(reason="flaky")\ndef '),
  ...users("gross_total"),
};

test("the sidebar leads with flags, finds things, and decides a group with one key", async (t) => {
  const prepare = ({ cwd, env }) =>
    execFileSync("sh", ["-ec", "git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm first"], {
      cwd,
      env,
    });
  const { app, cwd, turn, read } = await review(t, BEFORE, null, { prepare });
  await turn(`cp -R ${app.folder("after", AFTER)}/. .`);
  await app.sees(/Look here first\s+Test skipped[^]*refunds\.py[^]*partial_refund[^]*test_tax\.py[^]*README/, LIST);
  await app.sees(/gross_total/, GROUPS);
  const { lines: counts } = await app.json(["overview"], { cwd });
  await app.sees(`${counts.to_read} lines to read of ${counts.changed} in 7 files`, PROGRESS);
  await pressOn(app, "billing.py", "f");
  await app.sees("flaky", FILE);
  await app.screenshots("overview");

  await app.press("/");
  await app.type("refund");
  await app.sees(/refunds\.py[^]*In the changes: \d+ lines[^]*partial_refund/, LIST);
  await app.screenshot("overview-search");
  await app.press("Escape", "Escape", "Shift+P");
  await app.type("STANDARD");
  await app.sees("In the project: 1 line", LIST);
  await app.press("Enter");
  await app.sees("STANDARD_RATE = 19", FILE);
  await app.click("To review");

  await app.press("Ctrl+Shift+R", "d");
  await app.type("gross_total\n");
  await app.sees(/def gross_total[^]*Defines[^]*billing\.py:1[^]*cart\.py:5/, DIALOG);
  await app.screenshot("overview-definition");
  await app.press("ArrowDown", "Enter");
  await app.sees("cart.py", `${FILE} h2`);

  await app.belay(["comment", "shop/refunds.py:9", "What about tax?"], { cwd });
  await app.press("Ctrl+Shift+S");
  await app.sees("1 flag and 1 comment are still open", DIALOG);
  await app.press("Escape");
  await app.click("Accept all");
  await app.sees(/1 flag and 1 comment are still open[^]*Test skipped[^]*What about tax/, DIALOG);
  await app.screenshot("overview-accept-all");
  await app.click("Show me");
  await app.sees("flaky", FILE);

  await app.focusIsIn(REVIEW);
  const { groups } = await app.json(["overview"], { cwd });
  await app.press(...groups.slice(0, groups.findIndex(({ kind }) => kind === "repeated") + 1).map(() => "g"), "r");
  await app.seesNo("cart.py", LIST);
  assert.equal(read("shop/mail.py"), BEFORE["shop/mail.py"]);
  assert.equal(read("shop/refunds.py"), AFTER["shop/refunds.py"]);
  await app.press("u");
  await app.sees("cart.py", LIST);
});

test("a past turn is decided in place, blame leads to it, and what was seen is left out", async (t) => {
  const { app, cwd, turn, read } = await review(t, { "a.txt": lines(60), "b.txt": lines(3) }, null);
  const hook = (fields) => `printf %s '${JSON.stringify(fields)}' | ${app.programs}/belay hook >/dev/null`;
  const agent = [
    hook({ hook_event_name: "UserPromptSubmit", prompt: "Mend the top" }),
    edit("a.txt", 2, 20),
    hook({ hook_event_name: "Stop", last_assistant_message: "I mended **two** lines." }),
  ];
  await app.belay(["start", "--", app.script("agent", agent.join("\n"))], { cwd });
  await app.sees("line 2 edited", FILE);
  await app.find(DOCK);
  await turn(edit("b.txt", 1));
  await app.sees("b.txt", LIST);

  await pressOn(app, "line 2 edited", "b");
  await app.sees(/a\.txt:2[^]*Turn 1[^]*Mend the top/, DIALOG);
  await app.screenshot("overview-blame");
  await app.press("Enter");
  await app.sees("I mended two lines.", "[aria-label='From the timeline']");
  await app.screenshots("overview-turn");
  await pressOn(app, "line 2 edited", "r");
  await until(() => read("a.txt") === lines(60, 20));
  await app.press("k", "a");
  await app.sees("no longer pending", TOASTS);
  await app.press("Escape");

  await openFile(app, "a.txt");
  await pressOn(app, "line 20 edited", "s");
  await app.sees("Seen", LIST);
  await turn(edit("a.txt", 50));
  await app.click("Since I last looked: 1 file");
  await app.sees("Since I last looked", `${REVIEW} h2`);
  await app.sees("line 50 edited", FILE);
  await app.seesNo("line 20 edited", FILE);
});

test("the review has the width above a docked agent, and another agent gives its opinion", async (t) => {
  const wide = Array.from({ length: 60 }, (_, at) => `${`row ${at + 1} `.padEnd(79, "x")}|\n`).join("");
  const { app, cwd, turn } = await review(t, {}, null);
  await turn(`cp ${app.folder("after", { "a.txt": wide })}/a.txt .`);
  await app.resize(1100, 700);
  await app.sees("Start an agent", DOCK);
  await app.sees("row 25 ", FILE);
  const fits = () => app.browser.execute(linesInSight, FILE);
  await until(async () => (await fits()) >= 25, "25 whole lines");

  app.agent("codex", `${app.programs}/belay comment a.txt:2 'This row is too long.'; echo done; cat`);
  await app.click("Second opinion");
  await app.sees("Codex", DIALOG);
  await app.screenshot("overview-ask");
  await app.click("Start");
  await app.sees("1 comment waits for you", REVIEW);
  await app.screenshot("overview-opinion");
  await app.command("stop the second opinion");
  await app.seesNo("Its terminal", REVIEW);
  await app.click("Dismiss", FILE);

  const agent = app.script("agent", "printf '\\033]7501;state=idle\\007ready\\n'; cat");
  await app.belay(["start", "--", agent], { cwd });
  await app.terminalShows("ready");
  await app.press("Ctrl+Shift+X", "Ctrl+Shift+M");
  await app.focusIsIn(DOCK);
  await app.type("Shorten the rows");
  await until(async () => (await fits()) >= 25, "25 whole lines above the message box");
  await app.screenshots("overview-docked");
  await app.press("Ctrl+Enter");
  await app.click("Show terminal");
  await app.terminalShows("Shorten the rows");
});

/** Runs in the page. Counts the lines of the test's file whose 80 columns show, unbroken and uncovered. */
function linesInSight(file) {
  const texts = document.createTreeWalker(document.querySelector(file), NodeFilter.SHOW_TEXT);
  let whole = 0;
  while (texts.nextNode()) {
    if (!/^row \d+ x+\|/.test(texts.currentNode.data)) continue;
    const range = new Range();
    range.selectNodeContents(texts.currentNode);
    const { right, bottom, height } = range.getBoundingClientRect();
    if (height < 25 && document.elementFromPoint(right - 2, bottom - 2)?.closest(file)) whole++;
  }
  return whole;
}
