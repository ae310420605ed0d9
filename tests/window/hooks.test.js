import assert from "node:assert/strict";
import { test } from "node:test";
import { setUp, until } from "./harness/index.js";

const SESSIONS = "nav[aria-label=Sessions]";
const mark = (label) => `[role=tab][aria-selected=true] [aria-label="${label}"]`;

/** Runs the hook that its settings file names, asks before each edit, and can be resumed. */
const CLAUDE = String.raw`
run=$(sed -n 's/.*"Stop".*"command": "\(.*\)".*/\1/p' "$2"); shift 4
hook() { printf '{"session_id": "talk-1", "hook_event_name": "%s"%s}' "$1" "$2" | sh -c "$run" >/dev/null; }
work() {
  hook UserPromptSubmit ", \"prompt\": \"$1\""
  call=', "tool_name": "Write", "tool_input": {"file_path": "notes.txt"}'
  hook PreToolUse "$call"; printf 'May I write notes.txt? '; hook PermissionRequest "$call"; read -r _
  echo "$1" >> notes.txt; hook PostToolUse "$call"
  echo "Wrote it."; hook Stop ', "last_assistant_message": "Wrote it."'
}
echo "A scripted agent, started with: $*"; hook SessionStart
for prompt; do :; done
case "$*" in *" -- "*) work "$prompt";; esac
while printf '> '; read -r prompt && [ "$prompt" != /quit ]; do work "$prompt"; done`;

test("an agent is started with a prompt and arguments, asks, rests, exits and is resumed", async (t) => {
  const app = await setUp(t);
  app.agent("claude", CLAUDE);
  const cwd = app.folder("shop", { "a.txt": "a\n" });
  await app.open(cwd);
  await app.click("Claude Code");
  await app.fill("#new-task", "Take notes");
  await app.fill("#agent-arguments", "--model 'large\n");
  await app.sees("closing quote", "[role=dialog] [role=alert]");
  await app.fill("#agent-arguments", "--model large");
  await app.screenshots("hooks-new-session");
  await app.press("Enter");

  await app.terminalShows("May I write");
  await app.sees("Needs you · claude", SESSIONS);
  await app.find(mark("Needs you"));
  await app.screenshots("hooks-needs-you");
  app.folder("shop", { "mine.txt": "saved meanwhile\n" });
  await app.typeInTerminal("y\n");
  await app.find(mark("Idle"));
  await app.sees("Ready to review", SESSIONS);

  await app.sees("1 file changed outside turns", "[aria-label='Changed files']");
  await app.click("Revert all");
  await app.sees(/edit tools made all[^]*Removed\s+1 file\s+notes\.txt/i, "[role=dialog]");
  await app.screenshot("hooks-revert");
  await app.click("Cancel");

  await app.typeInTerminal("/quit\n");
  await app.sees("exited with status 0");
  await app.screenshots("hooks-ended");
  await app.command("resume the conversation");
  await app.terminalShows(/Wrote it\.[^]*started with: --model large --resume talk-1\n>$/);
  await app.focusIsIn();
  await app.type("More notes\n");
  await app.find(mark("Needs you"));
  await app.screenshot("hooks-resumed");
  const turns = (await app.json(["log"], { cwd })).map(({ prompt }) => prompt);
  assert.deepEqual(turns, ["Take notes", "More notes"]);
});

test("the review of hooks is announced, and declining it is explained", async (t) => {
  const app = await setUp(t);
  const signal = (state) => String.raw`printf '\033]7501;state=${state}\007'`;
  app.agent(
    "codex",
    `${signal("idle")}; printf '> '; read -r _; ${signal("working")}; touch b; ${signal("done")}; cat`,
  );
  const cwd = app.folder("shop", { "a.txt": "a\n" });
  await app.belay(["new", cwd]);
  await app.open(cwd);
  await app.click("Agent with options");
  await app.sees("Hooks need review", "[role=dialog]");
  await app.screenshots("hooks-start-agent");
  await app.press("Enter");

  await app.find(mark("Idle"));
  await app.sees("Hooks need review");
  await app.typeInTerminal("Make b\n");
  await app.sees("codex is not running Belay's hooks");
  await app.sees("Ready to review", SESSIONS);
  await app.screenshots("hooks-declined");
  await app.click("Dismiss");
  await app.seesNo("not running");
});

test("a resumed agent shows its newest lines, wherever the last run was being read", async (t) => {
  const app = await setUp(t);
  app.agent(
    "claude",
    CLAUDE.replace("hook SessionStart", 'seq 300; echo "run $(echo >> ~/runs; wc -l < ~/runs)"; hook SessionStart'),
  );
  const cwd = app.folder("shop");
  await app.belay(["new", cwd]);
  await app.belay(["start", "claude", "--prompt", "Take notes"], { cwd });
  await app.open(cwd);
  await app.terminalShows("May I write");
  await app.typeInTerminal("y\n");
  await app.terminalShows("Wrote it.");
  for (let run = 2; run <= 4; run++) {
    await app.typeInTerminal("/quit\n");
    await app.sees("exited with status 0");
    if (run === 2) await app.terminal((xterm) => xterm.scrollToTop());
    await app.click("Resume");
    await app.terminalShows(`run ${run}\n>`);
    await until(
      () => app.terminal(({ buffer: { active } }) => active.viewportY === active.baseY),
      `the end of run ${run}`,
    );
    await app.sees(`run ${run}`, "[data-terminal] .xterm-rows");
  }
});
