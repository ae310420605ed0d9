import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";

const DIALOG = "[role=dialog]";
const NUMBERS = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

/** A repository with these files in its first commit, and a function that runs a script in it. */
function repository(app, files) {
  const cwd = app.folder("shop", files);
  const sh = (script) => execFileSync("/bin/sh", ["-ec", script], { cwd, env: app.env, encoding: "utf8" }).trim();
  sh("git config --global user.name Ann; git config --global user.email ann@example.com");
  sh("git init -qb main; git add .; git commit -qm first");
  return { cwd, sh };
}

test("accepted changes are committed past a failing hook, and the user's own stay out", async (t) => {
  const app = await setUp(t);
  const { cwd, sh } = repository(app, { "src/money.rs": NUMBERS, "notes.md": "a\n", ".gitignore": "*.log\n" });
  sh("sed -i s/8/mine/ src/money.rs; echo draft > notes.md");
  const hook = path.join(cwd, ".git/hooks/pre-commit");
  fs.writeFileSync(hook, "#!/bin/sh\necho 'src/money.rs:2: <b>line</b> too long'; exit 1\n", { mode: 0o755 });
  const turn = (script) => app.belay(["run", "--", "sh", "-c", script], { cwd });
  await app.belay(["new", cwd, "--title", "Round prices per currency"]);
  await turn("sed -i s/2/round/ src/money.rs; echo final > notes.md; echo 1 > run.log");
  await app.belay(["accept", "--all"], { cwd });
  await turn("echo rules > rounding.md");
  await app.open(cwd);
  await app.resize(1100, 700);

  await app.click("Commit", "footer:has(button kbd)");
  await app.sees(/notes\.md\s+builds on uncommitted work/, "[aria-label='Stays out']");
  await app.sees("rounding.md", "[aria-label='Still to review']");
  await app.focusIsIn("#commit-message");
  assert.equal(await (await app.find("#commit-message")).getValue(), "Round prices per currency");
  await app.screenshots("git-commit");
  await app.click("Accept these");
  await app.sees(/rounding\.md\s+new/, "[aria-label='Goes in']");
  await app.sees(/-2\s+\+round/, "[aria-label='Goes in']");
  await app.seesNo("mine", "[aria-label='Goes in']");
  await app.fill("#commit-message", "Round prices");
  await app.press("Ctrl+Enter");
  await app.sees("First choose what to do with what stays out");
  await app.click("Go on without notes.md");
  await app.press("Ctrl+Enter");
  await app.sees("src/money.rs:2: <b>line</b> too long", "[role=log]");
  await app.screenshots("git-hook");

  fs.rmSync(hook);
  await app.click("Cancel");
  await app.press("Ctrl+Shift+S");
  await app.click("Also commit");
  await app.sees("notes.md", "[aria-label='Goes in']");
  await app.press("Ctrl+Enter");
  await app.sees("Committed 3 files to main");
  assert.equal(sh("git log -1 --format=%s; git status --short"), "Round prices\n M src/money.rs");
  await app.screenshot("git-committed");
});

test("a secret waits for the user's say, and a double click commits once", async (t) => {
  const app = await setUp(t);
  const { cwd, sh } = repository(app, { "a.txt": NUMBERS, "old.txt": NUMBERS.repeat(2) });
  const token = ["ghp", "R2d2C3poBb8Kq7Lm4Xw9Zt1Vy6Nh5Jf0Gs3Ae"].join("_");
  await app.belay(["new", cwd, "--title", "Sign in"]);
  const script = `sed -i s/2/two/ a.txt; mv old.txt new.txt; echo 'token = "${token}"' > keys.toml`;
  await app.belay(["run", "--", "sh", "-c", script], { cwd });
  await app.belay(["accept", "--all"], { cwd });
  await app.open(cwd);
  await app.resize(1100, 700);

  await app.click("Commit", "footer:has(button kbd)");
  await app.sees(/keys\.toml\s+adds what looks like a key/, "[aria-label='Stays out']");
  await app.sees(/old\.txt →\s*new\.txt/, "[aria-label='Goes in']");
  await app.screenshots("git-secret");
  await app.fill("#commit-message", "Typed");
  await app.press("Escape", "Ctrl+Shift+S");
  await app.click("Commit what looks like a secret");
  await app.sees("keys.toml", "[aria-label='Goes in']");
  await app.browser.execute(() => [1, 2].forEach(() => document.querySelector("button[form=commit]").click()));
  await app.sees("Committed 4 files to main");
  assert.equal(sh("git log --format=%s; git status --short"), "Typed\nfirst");
  await app.seesNo("has changed since it was shown");
});

test("a second task gets a worktree, is set up, and is merged once the agent has resolved a conflict", async (t) => {
  const app = await setUp(t);
  const settings = `[worktree]\nsetup = "echo installing; until [ -e ~/go ]; do sleep 0.1; done; echo 1 > out"\ncopy = [".env"]\n`;
  const { cwd, sh } = repository(app, {
    "a.txt": NUMBERS,
    ".belay.toml": settings,
    ".gitignore": ".env\nout\n",
    ".env": "key\n",
  });
  const resolve = "git merge -q main; seq 9 | sed s/2/both/ > a.txt; git commit -qam resolved; echo merged";
  app.script("helper", `cat .env out && sed -i s/2/agent/ a.txt; echo ready; read request; ${resolve}; cat`);
  await app.belay(["new", cwd, "--title", "First task"]);
  await app.belay(["start", "--", "cat"], { cwd });
  await app.open(cwd);
  await app.resize(1100, 700);

  await app.sees("~/shop");
  await app.press("Ctrl+Shift+N");
  await app.sees("“First task” has an agent in this folder. A worktree keeps", DIALOG);
  await app.fill("input[aria-label=Command]", "helper");
  await app.fill("#new-task", "Round yen prices");
  await app.sees("echo installing", DIALOG);
  await app.screenshots("git-new-session");
  await app.click("Approve");
  await app.seesNo("echo installing", DIALOG);
  await app.click("Start");
  await app.terminalShows("installing");
  await app.sees("belay/round-yen-prices");
  await app.screenshot("git-set-up");
  fs.writeFileSync(path.join(app.home, "go"), "");
  await app.terminalShows("key\n1\nready");

  sh("sed -i s/2/user/ a.txt; git commit -qam user");
  await app.press("Ctrl+Shift+D");
  await app.click("Accept these");
  await app.sees("Merge 1 commit into main", DIALOG);
  await app.screenshots("git-finish");
  await app.click("Commit, merge and finish");
  await app.sees("conflicts with main in a.txt", DIALOG);
  await app.screenshots("git-conflict");
  assert.equal(sh("git log -1 --format=%s; git status --short"), "user");
  await app.click("Ask the agent");
  await app.terminalShows("Merge the branch main into this one, resolve the conflicts in a.txt");
  await app.typeInTerminal("\n");
  await app.terminalShows("merged");

  const { workspace } = (await app.json(["sessions"]))[1];
  await app.belay(["accept", "--all"], { cwd: workspace });
  await app.press("Ctrl+Shift+D");
  await app.click("Delete this ignored path");
  await app.click("Merge and finish");
  await app.sees(/Merged into main.*Removed the worktree and its branch/);
  await until(() => !fs.existsSync(workspace));
  assert.equal(sh("sed -n 2p a.txt; git branch"), "both\n* main");
  await app.sees("Its worktree has been removed");
  await app.seesNo("Reopen");
  await app.seesNo("Start again");
  await app.screenshots("git-finished");
});

test("the sheet shows the check, and drafts the task without the skill that went with it", async (t) => {
  const app = await setUp(t);
  const { cwd } = repository(app, {
    ".belay.toml": 'check = "false"\n',
    ".belay/skills/money/SKILL.md": "---\ndescription: Amounts\nkeywords: yen\n---\nRound half to even.\n",
  });
  const report = `import json, sys; print(json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": sys.argv[-1]}))`;
  const hook = `${app.programs}/belay hook`;
  const stop = `echo '{"hook_event_name": "Stop"}' | ${hook}`;
  app.agent("codex", `python3 -c '${report}' "$@" | tee ~/sent | ${hook}; echo 14 > price; ${stop}; echo over; cat`);
  await app.belay(["new", cwd]);
  await app.belay(["capabilities", "approve"], { cwd });
  await app.belay(["start", "codex", "--prompt", "Round yen prices"], { cwd });
  await app.open(cwd);
  await app.terminalShows("over");
  assert.match(fs.readFileSync(`${app.home}/sent`, "utf8"), /half to even/);

  await app.press("Ctrl+Shift+Y");
  await app.click("Approve", DIALOG);
  await app.sees("has not run", DIALOG);
  await app.press("Escape", "Ctrl+Shift+S");
  await app.click("Run", DIALOG);
  await app.sees("Check failed", "[aria-label='Latest check']");
  await app.click("Accept these");
  assert.equal(await (await app.find("#commit-message")).getValue(), "Round yen prices");
  await app.screenshots("git-check");
});
