// Real agents that Belay's own hooks do not reach.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { DOWN, ENTER } from "./harness/keys.js";
import { stage } from "./harness/stage.js";
import claude from "./products/claude.js";
import codex from "./products/codex.js";
import gemini from "./products/gemini.js";

test("codex still gets turns and status when its hooks are declined, and Belay says so", async (t) => {
  const s = await stage(t, codex);
  const [trust, review, model] = codex.welcome;
  await s.belay("start", "codex");
  await s.answer([trust, { ...review, keys: [DOWN, DOWN, ENTER] }, model]);
  await twoTypedTurns(s);
  const listed = spawnSync(s.program, ["terminals"], { cwd: s.cwd, env: s.sandbox.env, encoding: "utf8" });
  assert.match(listed.stderr, /not running Belay's hooks/);
});

test("claude gets turns and status when it is typed into a shell", async (t) => {
  const s = await stage(t, claude);
  await s.belay("start", "shell");
  await s.press("claude", ENTER);
  await s.answer(s.product.welcome);
  await twoTypedTurns(s);
});

test("gemini gets a transcript and notes from the hooks that the manual says to add", async (t) => {
  const manual = fs.readFileSync(path.join(import.meta.dirname, "../../docs/reference/agents.md"), "utf8");
  const added = JSON.parse(/### Adding hooks by hand[^]*?```json([^]*?)```/.exec(manual)[1]);
  const file = ".gemini/settings.json";
  const settings = (given) => ({ [file]: { ...gemini.settings(given)[file], ...added } });
  const s = await stage(t, { ...gemini, settings });
  fs.symlinkSync(s.program, path.join(s.sandbox.bin, "belay"));
  await s.belay("start", "gemini");
  await s.answer([{ ...gemini.welcome[0], dropsRequest: false }]);
  await s.shows(/restarting[^]*Type your message/);
  await twoTypedTurns(s);
  assert.match(await s.belay("export", "--format", "markdown"), /greeting\.txt[^]*All done[^]*colours\.txt/);

  await s.belay("revert", "--turn", "1");
  await s.belay("send", "Go on");
  assert.ok((await s.asked("Go on")).text.includes("I took back"), "No note was sent");
});

async function twoTypedTurns(s) {
  const turns = {
    "Fix the greeting": s.edit("greeting.txt", "hello", "hello, world"),
    "Paint it blue": s.edit("colours.txt", "red", "blue"),
  };
  for (const [prompt, calls] of Object.entries(turns)) {
    await s.becomes("idle");
    await s.press(prompt, ENTER);
    const request = await s.asked(prompt);
    await s.becomes("working");
    await s.act(request, calls);
    await s.finish("All done.");
  }
  await s.becomes("idle");
  assert.deepEqual(await s.origins(), { "colours.txt": [2], "greeting.txt": [1] });
  assert.deepEqual(await s.prompts(), Object.keys(turns));
}
