import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";
import { DIALOG, FILE, lines, pressOn, TOASTS } from "./harness/review.js";

/** Waits for the file `~/go`, but never outlasts its test by much. */
const WAIT = "for i in $(seq 1200); do [ -e ~/go ] && break; sleep 0.1; done";

async function project(t, files = {}) {
  const app = await setUp(t);
  const cwd = app.folder("shop", { "a.txt": lines(30), ...files });
  const sh = (script) => execFileSync("/bin/sh", ["-ec", script], { cwd, env: app.env, encoding: "utf8" }).trim();
  sh("git config --global user.name Ann; git config --global user.email ann@example.com");
  sh("git init -qb main; git add .; git commit -qm first");
  return {
    app,
    cwd,
    sh,
    go: () => fs.writeFileSync(path.join(app.home, "go"), ""),
    hook: (name, script) =>
      fs.writeFileSync(path.join(cwd, ".git/hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
    async task(title, script) {
      const { workspace } = await app.json(["new", cwd, "--worktree", "--title", title]);
      if (script) await app.belay(["run", "--", "sh", "-ec", script], { cwd: workspace });
      return workspace;
    },
  };
}

test("the agent's own commit stops the merge until it is reviewed, and a reverted line stays out", async (t) => {
  const { app, sh, task } = await project(t);
  const workspace = await task(
    "Round prices",
    "sed -i 's/^line 2$/kept/; s/^line 28$/dropped/' a.txt; git commit -qam agent",
  );
  await app.open(workspace);
  await app.resize(1100, 700);
  await app.sees("dropped", FILE);
  await app.press("Ctrl+Shift+D");
  await app.sees(/a\.txt\s+has lines that you have not reviewed/, "[aria-label='Not accepted']");
  await app.screenshots("finish-unreviewed");
  await app.press("Ctrl+Enter");
  await app.sees("work that you have not accepted", TOASTS);

  await app.click("Review");
  await pressOn(app, "kept", "a");
  await app.seesNo("kept", FILE);
  await pressOn(app, "dropped", "r");
  await until(() => !fs.readFileSync(path.join(workspace, "a.txt"), "utf8").includes("dropped"));
  await app.press("Ctrl+Shift+D");
  await app.sees("kept", "[aria-label=Lands]");
  await app.seesNo("dropped", "[aria-label=Lands]");
  await app.screenshots("finish-landing");
  await app.click("Commit, merge and finish");
  await app.sees("Merged into main", TOASTS);
  assert.equal(sh("sed -n '2p; 28p' a.txt; git branch"), "kept\nline 28\n* main");
});

test("a finish in a slow hook shows its progress again, outlives the window, and is reported by the next", async (t) => {
  const { app, sh, go, hook, task } = await project(t);
  hook("pre-commit", WAIT);
  const workspace = await task("Round prices", "echo more >> a.txt");
  await app.belay(["accept", "--all"], { cwd: workspace });
  await app.open(workspace);
  await app.click("Finish", "footer:has(button kbd)");
  await app.click("Commit, merge and finish");
  await app.sees("Commit, with", "[aria-current=step]");
  await app.click("Stop");
  await app.sees("The finish was stopped", DIALOG);

  await app.click("Commit, merge and finish");
  await app.sees("Commit, with", "[aria-current=step]");
  await app.press("Escape");
  await app.click("Finishing…");
  await app.sees("Commit, with", "[aria-current=step]");
  await app.screenshots("finish-progress");
  await app.close();
  go();
  await until(() => !fs.existsSync(workspace));
  await app.open();
  await app.sees(/Committed 1 file .* Merged into main\. .* Removed the worktree and its branch/, TOASTS);
  await app.screenshot("finish-report");
  assert.equal(sh("tail -1 a.txt; git log --format=%s"), "more\nRound prices\nfirst");
});

test("a worktree that outlives its session is named, listed, reopened and removed", async (t) => {
  const { app, sh, hook, task } = await project(t);
  hook("post-checkout", "echo 'husky: command not found'; exit 1");
  const dirty = await task("Half done", "echo more >> a.txt");
  await app.belay(["complete"], { cwd: dirty });
  const clean = await task("Never begun");
  await app.open(clean);
  await app.click("Checkout hook failed");
  await app.sees("husky: command not found", DIALOG);
  await app.press("Escape");

  await app.command("Delete the session");
  await app.sees("So do its worktree and the branch belay/never-begun", DIALOG);
  await app.click("Delete");
  await app.sees("The worktree never-begun stays", TOASTS);
  await app.click("Reopen or remove…");
  await app.sees(/a\.txt\s+not committed/, DIALOG);
  await app.screenshots("worktrees-left");
  await app.click("Remove", "[aria-label='belay/never-begun']");
  await app.seesNo("belay/never-begun", DIALOG);
  assert.equal(sh("git branch --format='%(refname:short)'"), "belay/half-done\nmain");

  await app.click("Reopen");
  await app.sees("more", FILE);
  await app.command("Complete the session");
  await app.click("Worktrees left");
  await app.click("Delete this for good");
  await app.click("Remove");
  await app.sees("None is left", DIALOG);
  assert.ok(!fs.existsSync(dirty) && !fs.existsSync(clean));
});

test("a task that waits for its set-up starts with the window closed", async (t) => {
  const { app, cwd, go } = await project(t, { ".belay.toml": `worktree.setup = "echo installing; ${WAIT}"\n` });
  await app.open(cwd);
  await app.click("In a worktree");
  await app.fill("input[aria-label=Command]", "touch ~/ran");
  await app.click("Approve");
  await app.seesNo("echo installing", DIALOG);
  await app.click("Start");
  await app.sees("Start the task now");
  await app.close();
  assert.ok(!fs.existsSync(path.join(app.home, "ran")));
  go();
  await until(() => fs.existsSync(path.join(app.home, "ran")));
});

test("a start that is cancelled in a slow hook keeps the form and leaves no worktree", async (t) => {
  const { app, cwd, sh, hook } = await project(t);
  hook("post-checkout", `touch ~/began; ${WAIT}`);
  await app.open(cwd);
  await app.click("In a worktree");
  await app.fill("input[aria-label=Command]", "cat");
  await app.click("Start");
  await until(() => fs.existsSync(path.join(app.home, "began")));
  await app.click("Cancel");
  await app.find(`${DIALOG} button[type=submit]:enabled`);
  assert.equal(sh("git branch; git worktree list | wc -l"), "* main\n1");
});
