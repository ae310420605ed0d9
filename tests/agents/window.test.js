// Each real agent in the real window. The screenshots are saved in tests/window/output.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startGiver } from "../window/harness/giver.js";
import { HUMAN_PAUSE_MS, stage } from "./harness/stage.js";
import { PRODUCTS } from "./products/index.js";

for (const product of PRODUCTS) {
  test(`${product.name} shows in the window, and takes Shift+Enter and a pasted image`, async (t) => {
    const s = await stage(t, product, { withDisplay: true });
    const app = s.sandbox;
    await app.open(s.cwd);
    await s.belay("start", product.name, "--prompt", "Fix the greeting");
    await s.answer(product.welcome);

    const calls = [...s.edit("greeting.txt", "hello", "hello, world"), product.shell("echo two >> count.txt")];
    await s.act(await s.asked("Fix the greeting"), calls);
    await s.shows(product.permission.shows);
    await app.sees("Needs you", "nav");
    await app.sees("greeting.txt", "[aria-label='Changed files']");
    await app.screenshot(`agent-${product.name}-asking`);
    await s.press(...product.permission.allow);
    await s.finish("The greeting is **fixed**.");
    await s.becomes("idle");

    await startGiver(t, app);
    await app.terminal((xterm) => xterm.focus());
    for (const key of ["A", "Shift+Enter", "B", " ", "Ctrl+Shift+V"]) {
      await sleep(HUMAN_PAUSE_MS);
      await app.press(key);
    }
    await app.terminalShows(/\[Image|image-\w+\.png/);
    await app.screenshots(`agent-${product.name}`);
    await app.press("Enter");
    await s.answer(product.imageQuestions ?? []);
    const request = await s.asked("A\\nB");
    assert.ok(
      request.text.includes(product.takesImages ? "image/png" : "/pasted/"),
      "The model was not sent the image",
    );
  });
}
