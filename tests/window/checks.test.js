import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setUp } from "./harness/index.js";
import { DIALOG, FILE, lines, review } from "./harness/review.js";

const CHECK = "[aria-label=Check]";
const ROW = "button[aria-current=true]";

/** Breaks the price at its first message, and mends it when it is told of the failure. */
const AGENT = String.raw`
say() { printf '\033]7501;state=%s\007' "$1"; }
while say idle; printf '> '; read -r line; do
  say working
  case $line in *"expected 14"*) echo 14 > price; echo mended;; *Discount*) echo 12 > price;; esac
done`;

test("a check is approved, fails after a turn, is sent to the agent, and passes", async (t) => {
  const app = await setUp(t);
  app.agent("codex", AGENT);
  const cwd = app.folder("shop", {
    price: "14\n",
    ".belay.toml": 'check = "sh test.sh"\ncheck_after_turn = true\n',
    "test.sh":
      'echo "running 1 test"; [ "$(cat price)" = 14 ] || { echo "FAIL <b>price</b>: expected 14, got $(cat price)"; exit 1; }',
  });
  await app.belay(["new", cwd]);
  await app.belay(["start", "codex"], { cwd });
  await app.open(cwd);
  await app.terminalShows(">");

  await app.press("Ctrl+Shift+Y");
  await app.sees(/After each turn\s+sh test\.sh/, DIALOG);
  await app.click("Approve");
  await app.sees("has not run", DIALOG);
  await app.press("Escape");

  await app.typeInTerminal("Discount the whisk\n");
  await app.sees("Check failed after turn 1", CHECK);
  await app.sees("Check failed", ROW);
  await app.screenshots("check-failed");
  await app.click("Show the output");
  await app.sees("FAIL <b>price</b>: expected 14, got 12", DIALOG);
  await app.press("Escape");

  await app.click("Send to agent");
  await app.terminalShows("mended");
  await app.sees("Check passed", CHECK);
  await app.click("Timeline");
  await app.sees(/Check passed[^]*Turn 1\s+Failed, out of date/, "[aria-label=Moments]");
  await app.screenshots("check-timeline");
});

test("the proposed command is edited and saved, and its output has colours and opens a file", async (t) => {
  const files = {
    Makefile: "test:\n\ttrue\n",
    "go.mod": "module shop\n",
    "tax/tax_test.go": lines(200),
    "test.sh": String.raw`printf '\033[32mok\033[0m   shop/cart\n\033[1;31mFAIL\033[0m shop/tax\n    tax_test.go:150: got 12\n'; exit 1`,
  };
  const { app, read } = await review(t, files, "echo 12 > price");
  await app.sees(/No check yet\s+make test/, CHECK);
  await app.click("Set up…");
  await app.sees("go test ./...", DIALOG);
  await app.screenshots("check-proposal");
  await app.fill("#check-command", "\n");
  await app.sees("command is empty", DIALOG);
  await app.type("sh test.sh");
  await app.press("Escape", "Ctrl+Shift+Y");
  await app.focusIsIn("#check-command");
  await app.press("Enter");

  await app.sees("FAIL", "[role=log] [data-color=del][data-bold]");
  assert.equal(read(".belay.toml"), 'check = "sh test.sh"\n');
  await app.screenshots("check-output");
  await app.click("tax_test.go:150");
  await app.sees("line 150", FILE);
});

test("a pass is out of date everywhere once its fix is reverted, and current again after the undo", async (t) => {
  const { app, cwd, turn } = await review(t, { price: "10\n" }, "echo 12 > price");
  await turn("echo 14 > price");
  await app.belay(["check", "--", "grep", "14", "price"], { cwd });
  await app.sees("Check passed after turn 2", CHECK);
  await app.find(`${ROW} [aria-label='Check passed']`);

  await app.belay(["revert", "--turn", "2"], { cwd });
  await app.sees(/Check out of date\s+It passed after turn 2/, CHECK);
  await app.sees("Check out of date", ROW);
  await app.screenshots("check-out-of-date");
  await app.click("Timeline");
  await app.sees("Passed, out of date", "[aria-label=Moments]");
  await app.press("Escape");
  await app.click("Show terminal");
  await app.click("Transcript");
  await app.sees("Passed, out of date");
  await app.press("Ctrl+Shift+D");
  await app.sees("Check out of date", "[aria-label='Latest check']");
  await app.seesNo("Check passed");

  fs.writeFileSync(path.join(cwd, "price"), "14\n");
  await app.sees("Check passed after turn 2", "[aria-label='Latest check']");
  await app.seesNo("out of date");
});
