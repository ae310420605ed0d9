// One real agent, set up for a throwaway user, with a project and a scripted model.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setUp } from "../../window/harness/index.js";
import { Sandbox } from "../../window/harness/sandbox.js";
import { until } from "../../window/harness/wait.js";
import { programOf } from "./install.js";
import { Model } from "./model.js";
import { asText } from "./settings.js";

const FILES = { "greeting.txt": "hello\n", "colours.txt": "red\n", "count.txt": "one\n" };

/** Agents take keys that come in a burst for a paste, and ignore those that come just as a dialog opens. */
export const HUMAN_PAUSE_MS = 600;

/** Well past the quiet after which an agent with no signals counts as free. */
export const TEMPTATION_MS = 6000;

/** Opens a session on the project. A test that fails is told what the agent was showing. */
export async function stage(test, product, { withDisplay = false } = {}) {
  const outside = Object.keys(os.networkInterfaces()).filter((name) => name !== "lo");
  assert.deepEqual(outside, [], "Real agents run only where there is no network. Use `make test-agents`.");
  const model = new Model(product.wire, product.isAside);
  const url = await model.listen();
  // Registered first, so that it runs before the window's own clean-up.
  test.after(async () => {
    model.close();
    if (test.error) console.log(await staged.describe());
    if (!withDisplay) await staged.sandbox.remove();
  });
  const staged = new Stage(withDisplay ? await setUp(test) : new Sandbox(), product, model, url);
  await staged.belay("new", ".", "--title", "Fix the greeting");
  return staged;
}

class Stage {
  constructor(sandbox, product, model, url) {
    Object.assign(this, { sandbox, product, model, program: path.join(sandbox.programs, "belay") });
    fs.symlinkSync(programOf(product), path.join(sandbox.bin, product.name));
    fs.symlinkSync(process.execPath, path.join(sandbox.bin, "node"));
    Object.assign(sandbox.env, product.env(url));

    // What the user has set up for the agent, with a hook of their own that leaves a trace.
    this.trace = path.join(sandbox.root, "users-hook-ran");
    this.settings = product.settings({ url, trace: this.trace });
    for (const [file, content] of Object.entries(this.settings)) sandbox.folder(".", { [file]: asText(content) });

    sandbox.folder(".", { ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n" });
    this.cwd = sandbox.folder("project", FILES);
    const commit = "git init -qb main && git add . && git commit -qm Start";
    execFileSync("sh", ["-c", commit], { cwd: this.cwd, env: sandbox.env });
  }

  belay = (...args) => this.sandbox.belay(args, { cwd: this.cwd });
  json = (...args) => this.sandbox.json(args, { cwd: this.cwd });
  path = (file) => path.join(this.cwd, file);
  read = (file) => fs.readFileSync(this.path(file), "utf8");
  screen = async () => (await this.json("read")).text;
  activity = async () => (await this.json("terminals")).at(-1).activity;
  prompts = async () => (await this.json("log")).filter(({ type }) => type === "turn").map(({ prompt }) => prompt);
  edit = (file, before, after) => this.product.edit(this.path(file), before, after);

  async origins(...args) {
    return Object.fromEntries((await this.json("changes", ...args)).map((change) => [change.path, change.origins]));
  }

  /** The command lines of the processes that are working in the project. */
  processes() {
    return fs.readdirSync("/proc").flatMap((pid) => {
      try {
        return fs.readlinkSync(`/proc/${pid}/cwd`) === this.cwd ? fs.readFileSync(`/proc/${pid}/cmdline`, "utf8") : [];
      } catch {
        return [];
      }
    });
  }

  async describe() {
    const state = await Promise.allSettled([this.activity(), this.prompts(), this.screen()]);
    const [activity, prompts, screen = ""] = state.map(({ value }) => value);
    return `${this.scene ?? ""}\nThe agent is ${activity}, after the turns ${JSON.stringify(prompts)}:\n${screen.slice(-2500)}`;
  }

  shows(pattern) {
    return until(async () => pattern.test(await this.screen()), `${pattern} on the screen`);
  }

  async becomes(activity) {
    let seen;
    await until(async () => (seen = await this.activity()) === activity || this.#declinePopUp()).catch(() => {
      assert.fail(`The agent stayed ${seen}, and never became ${activity}`);
    });
  }

  /** Presses each key, or types each text, in the newest terminal. */
  async press(...keys) {
    const options = { cwd: this.cwd, env: this.sandbox.env, stdio: ["pipe", "ignore", "ignore"] };
    const keyboard = spawn(this.program, ["attach"], options);
    for (const key of keys) {
      await sleep(HUMAN_PAUSE_MS);
      keyboard.stdin.write(key);
    }
    await sleep(HUMAN_PAUSE_MS);
    keyboard.kill();
  }

  /** Answers an agent's own questions, such as those of its first start. Belay must call for the user at each. */
  async answer(screens) {
    for (const { shows, keys, dropsRequest } of screens) {
      await this.shows(shows);
      await this.becomes("needs-you");
      if (dropsRequest) await this.model.next();
      await this.press(...keys);
    }
  }

  /** The agent's next request, which must hold `prompt`. */
  async asked(prompt) {
    await until(() => this.model.waiting.length > 0 || this.#declinePopUp(), `“${prompt}” to reach the model`);
    const request = await this.model.next();
    assert.ok(request.text.includes(prompt), `The model was not sent “${prompt}”, but ${request.text.slice(-300)}`);
    return request;
  }

  /** Has the model ask for these tool calls, starting with its reply to `request`. */
  async act(request, [call, ...later]) {
    if (this.product.hasNoTools) return request.reply({ text: [call, ...later].map(({ text }) => text).join("\n") });
    request.reply(call);
    if (later.length > 0) await this.act(await this.model.next(), later);
  }

  /** Has the model end the turn, after the last tool call. */
  async finish(text) {
    if (!this.product.hasNoTools) (await this.model.next()).reply({ text });
  }

  /** An agent may open a dialog of its own between turns. It is left for a while, for Belay to get wrong. */
  async #declinePopUp() {
    const { popUp } = this.product;
    if (!popUp?.shows.test(await this.screen())) return;
    await sleep(TEMPTATION_MS);
    await this.press(...popUp.keys);
  }
}
