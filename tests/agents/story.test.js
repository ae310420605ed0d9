// Each real agent does a day's work in Belay, through its own interface.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../window/harness/wait.js";
import { ENTER } from "./harness/keys.js";
import { assertSettingsUntouched } from "./harness/settings.js";
import { stage, TEMPTATION_MS } from "./harness/stage.js";
import { PRODUCTS } from "./products/index.js";

const PROMPTS = {
  first: "Fix the greeting",
  queued: "yes, and think it over",
  typed: "Paint it blue",
  refused: "Count on",
  failing: "Try once more",
  resumed: "Where were we",
};

const SCENES = {
  async "the first prompt arrives once its opening screens are answered"(s) {
    await s.belay("start", s.product.name, "--prompt", PROMPTS.first);
    await s.answer(s.product.welcome);
    s.request = await s.asked(PROMPTS.first);
    await s.becomes("working");
  },

  async "a tool edits a file, and a command waits for permission"(s) {
    await s.act(s.request, [
      ...s.edit("greeting.txt", "hello", "hello, world"),
      s.product.shell("echo two >> count.txt"),
    ]);
    await s.shows(s.product.permission.shows);
    await s.becomes("needs-you");
    assert.equal(s.read("greeting.txt"), "hello, world\n");
  },

  async "a message sent meanwhile does not answer the permission prompt"(s) {
    s.sending = s.belay("send", PROMPTS.queued);
    s.sending.catch(() => {});
    await sleep(TEMPTATION_MS);
    assert.equal(s.read("count.txt"), "one\n");
    assert.equal(await s.activity(), "needs-you");
    assert.ok(!(await s.screen()).includes(PROMPTS.queued));
  },

  async "once allowed, both edits are the first turn's, and the message begins the second"(s) {
    await s.press(...s.product.permission.allow);
    await s.finish("The greeting is **fixed**.");
    s.request = await s.asked(PROMPTS.queued);
    await s.sending;
    assert.equal(s.read("count.txt"), "one\ntwo\n");
    assert.deepEqual(await s.origins(), { "count.txt": [1], "greeting.txt": [1] });
    assert.deepEqual(await s.prompts(), [PROMPTS.first, PROMPTS.queued]);
  },

  async "an interrupt ends the turn, and what the user then edits is outside"(s) {
    await s.becomes("working");
    await s.press(...s.product.interrupt);
    await s.becomes("idle");
    fs.writeFileSync(s.path("mine.txt"), "mine\n");
    assert.deepEqual((await s.origins())["mine.txt"], ["outside"]);
  },

  async "a prompt typed into the agent is a turn of its own"(s) {
    await s.press(PROMPTS.typed, ENTER);
    await s.act(await s.asked(PROMPTS.typed), s.edit("colours.txt", "red", "blue"));
    await s.finish("It is blue.");
    await until(() => s.read("colours.txt") === "blue\n");
    await s.becomes("idle");
    assert.deepEqual(await s.prompts(), [PROMPTS.first, PROMPTS.queued, PROMPTS.typed]);
    assert.deepEqual(await s.origins("--turn", "3"), { "colours.txt": [3] });
  },

  async "reverting the first turn spares the later one, and the agent is told"(s) {
    await s.belay("revert", "--turn", "1");
    const files = ["greeting.txt", "count.txt", "colours.txt", "mine.txt"];
    assert.deepEqual(files.map(s.read), ["hello\n", "one\n", "blue\n", "mine\n"]);
    await s.belay("send", PROMPTS.refused);
    s.request = await s.asked(PROMPTS.refused);
    if (s.product.hasHooks) assert.ok(/I took back[^"]*greeting\.txt/.test(s.request.text), "No note was sent");
  },

  async "a refused command is not run, and leaves the agent idle"(s) {
    s.request.reply(s.product.shell("echo three >> count.txt"));
    await s.shows(s.product.permission.shows);
    await s.becomes("needs-you");
    await s.press(...s.product.permission.deny);
    await s.becomes("idle");
    assert.equal(s.read("count.txt"), "one\n");
  },

  async "an error from the model leaves the agent idle"(s) {
    // Some agents try again, so every request is refused.
    s.model.refusal = "Unwell";
    await s.belay("send", PROMPTS.failing);
    await s.shows(/Unwell/);
    await s.becomes("idle");
    s.model.refusal = undefined;
  },

  async "after the engine restarts, it resumes its conversation under the old scrollback"(s) {
    await s.belay("engine", "stop", "--force");
    assert.equal(await s.activity(), "exited");
    assert.deepEqual(s.processes(), []);
    const scrollback = await s.screen();
    await s.belay("resume");
    await s.answer(s.product.welcome.filter((screen) => screen.everyTime));
    await s.becomes("idle");
    assert.ok((await s.screen()).includes(scrollback.trim().split("\n").at(-1)), "The old scrollback is gone");
    await s.belay("send", PROMPTS.resumed);
    const request = await s.asked(PROMPTS.resumed);
    assert.ok(request.text.includes(PROMPTS.typed), "The model was not sent the earlier conversation");
    request.reply({ text: "At the colours." });
    await s.shows(/At the colours/);
    await s.becomes("idle");
  },

  async "each prompt is one turn, and the transcript holds what was said"(s) {
    const prompts = await s.prompts();
    assert.deepEqual(
      prompts.map((prompt) => Object.values(PROMPTS).find((it) => prompt.includes(it))),
      Object.values(PROMPTS),
    );
    const turnsWith = async (text) => [...new Set((await s.json("search", text)).map((found) => found.turn))];
    assert.deepEqual(await turnsWith(PROMPTS.typed), [3]);
    if (!s.product.hasHooks) return;
    assert.deepEqual(await turnsWith("It is blue."), [3]);
    const transcript = await s.belay("export", "--format", "markdown");
    assert.match(
      transcript,
      /Fix the greeting[^]*greeting\.txt[^]*echo two[^]*\*\*fixed\*\*[^]*Paint it blue[^]*At the colours/,
    );
  },

  async "stopping leaves no process, and the agent's settings are as the user had them"(s) {
    await s.belay("stop");
    assert.deepEqual(s.processes(), []);
    assertSettingsUntouched(s);
  },
};

for (const product of PRODUCTS) {
  test(`${product.name} ${product.version}`, async (t) => {
    const s = await stage(t, product);
    for (const [name, scene] of Object.entries(SCENES)) {
      s.scene = name;
      await scene(s);
    }
  });
}
