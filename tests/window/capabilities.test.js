import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { withAgent } from "./harness/recorder.js";
import { DIALOG } from "./harness/review.js";

const CHIPS = "[aria-label='With this message']";

const skill = (name, header, body = "") => ({ [`.claude/skills/${name}/SKILL.md`]: `---\n${header}\n---\n${body}\n` });
const MONEY = "description: How we round and show amounts\nkeywords: yen, currency\nversion: 1.2";
const ROUNDING = "Round half to even, to the currency's minor unit.\nNever keep <b>money</b> in a float.";
const SKILLS = {
  ...skill("money-rules", MONEY, ROUNDING),
  ...skill("git", "description: Commit messages and branches\nrequires: git, gh", "Rebase, never merge."),
  ...skill("sheets", "description: Keep a price list sorted and free of duplicates", "Sort by the id column."),
  ...skill("release", "name: [release"),
};

test("skills become chips as the message is typed, go as shown, and say why they were loaded", async (t) => {
  const { app, cwd, received, is } = await withAgent(t, SKILLS);
  app.script("zq", `: > ~/probed; [ "$1" = --help ] && echo "Queries ledgers" || echo 1.7.1`);
  await is("idle");
  await app.press("Ctrl+Shift+M");
  await app.type("Yen has no cents. Fix the price list, check it with zq, and leave git alone");
  await app.sees("Approve money-rules…", CHIPS);
  await app.screenshots("capabilities-unapproved");
  await app.click("Approve money-rules");
  await app.sees("Never keep <b>money</b> in a float.", DIALOG);
  await app.screenshots("capabilities-approve");
  app.folder(cwd.slice(app.home.length), skill("money-rules", MONEY, `${ROUNDING}\nShow two places.`));
  await app.click("Approve", DIALOG);
  await app.sees("has been changed or approved since", DIALOG);
  await app.sees("Show two places.", DIALOG);
  await app.click("Approve", DIALOG);
  await app.find("[aria-label='Remove money-rules']");
  await app.belay(["capabilities", "approve"], { cwd });
  await app.sees(/git[^]*money-rules[^]*sheets[^]*Probe zq/, CHIPS);
  await app.screenshots("capabilities-chips");
  await app.click("Remove git");
  await app.click("Add sheets");
  await app.focusIsIn("[aria-label='Message the agent']");

  await app.click("Probe zq");
  await app.sees("zq --version", DIALOG);
  await app.screenshots("capabilities-probe");
  assert.ok(!fs.existsSync(`${app.home}/probed`));
  await app.click("Run and add");
  await app.find("[aria-label='Remove zq']");

  await app.command("exactly what will be sent");
  await app.sees("Queries ledgers", DIALOG);
  await app.sees("cannot be recalled", DIALOG);
  await app.screenshots("capabilities-message");
  const shown = await app.text("[aria-label='The exact text']");
  assert.ok(shown.includes("<b>money</b>") && shown.includes("Sort by") && !shown.includes("Rebase"), shown);
  await app.click("Done");
  await app.click("Send");
  await until(() => received().endsWith("\r"));
  assert.equal(received(), `<${shown}>\r`);

  await app.type("One more currency");
  await app.sees("agent has it", CHIPS);
  await app.command("what is loaded");
  await app.sees("The message says “Yen”, one of its keywords.", "[aria-label='Loaded now']");
  await app.click("Unload sheets");
  await app.sees("You unloaded it.", "[aria-label=Unloaded]");
  await app.screenshots("capabilities-loaded");
  await app.belay(["stop"], { cwd });
  await app.sees("its agent left", "[aria-label=Unloaded]");
});

test("the catalogue says where skills go, lists a broken one, and adds one to the message", async (t) => {
  const { app, cwd } = await withAgent(t, { "a.txt": "" });
  app.agent("codex", "");
  await app.command("show the capabilities");
  await app.sees("~/.claude/skills", DIALOG);
  await app.screenshots("capabilities-empty");

  app.folder(cwd.slice(app.home.length), SKILLS);
  await app.click("Look again");
  await app.sees("is not valid YAML", DIALOG);
  await app.sees("Missing gh", DIALOG);
  await app.screenshots("capabilities-waiting");
  await app.click("Read and approve");
  await app.click("Approve all 3");
  await app.click("Details of money-rules");
  await app.seesNo("Not approved", DIALOG);
  await app.sees("yen, currency", DIALOG);
  await app.screenshots("capabilities-catalogue");
  await app.fill(`${DIALOG} [role=searchbox]`, "duplicates");
  await app.seesNo("money-rules", DIALOG);
  await app.click("Add sheets");
  await app.find("[aria-label='Remove sheets']");
});

test("a double click decides once, and a dialog keeps what was typed in it", async (t) => {
  const { app, cwd, is } = await withAgent(t, SKILLS);
  await is("idle");
  await app.belay(["capabilities", "approve"], { cwd });
  await app.belay(["send", "git and sheets"], { cwd });
  await app.command("what is loaded");
  await app.doubleClick("Unload sheets");
  await app.sees("sheets", "[aria-label=Unloaded]");
  await app.sees("git", "[aria-label='Loaded now']");

  await app.click("Catalogue", DIALOG);
  await app.click("Probe a program");
  await app.focusIsIn("[aria-label=Program]");
  await app.press("Enter");
  await app.sees("Type the name of a program first.", DIALOG);
  await app.type("zq");
  await app.press("Escape");
  await app.click("Probe a program");
  await app.sees("zq --version", DIALOG);
  await app.click("Cancel");
  await app.click("Close", DIALOG);

  await app.command("Sandbox the session");
  await app.doubleClick("Turn on");
  await app.sees("The sandbox is on", DIALOG);
  await app.sees("Still running outside the sandbox", DIALOG);
});
