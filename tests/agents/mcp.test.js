// Each real agent that takes an MCP server calls the host tools, with no question to the user.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { until } from "../window/harness/wait.js";
import { stage } from "./harness/stage.js";
import { PRODUCTS } from "./products/index.js";

const PROMPT = "Look at my terminal";

for (const product of PRODUCTS.filter(({ hostTool }) => hostTool)) {
  test(`${product.name} reads the shell and suggests a command through the host tools`, async (t) => {
    const s = await stage(t, product.hasHooks ? withOwnServer(product) : configuredByHand(product));
    const { terminal } = await s.json("start", "shell");
    await s.belay("send", "echo marker-$((6 * 7))");
    await s.shows(/marker-42/);
    await s.belay("start", product.name, "--prompt", PROMPT);
    await s.answer(product.welcome);

    (await s.asked(PROMPT)).reply(product.hostTool("read_terminal", { max_lines: 5 }));
    const request = await s.asked("marker-42");
    request.reply(product.hostTool("suggest_input", { input: String.raw`touch made\r`, explanation: "A test" }));
    (await s.asked(String.raw`\"pending\"`)).reply({ text: "Over to you." });
    await s.becomes("idle");

    if (product.hasHooks) assert.ok(fs.existsSync(`${s.trace}-server`), "The user's own server was not started");
    const [{ id, input }] = await s.json("suggestions");
    assert.equal(input, "touch made\r");
    await s.belay("approve", id);
    await until(() => fs.existsSync(s.path("made")), "the command to run");
    assert.match(await s.belay("read", "-t", terminal), /touch made/);

    await s.belay("send", "Go on");
    const next = await s.asked("Go on");
    assert.ok(next.text.includes("You are running in Belay"), "The server's instructions did not reach the model");
    next.reply(product.hostTool("check_for_updates", {}));
    await s.asked(String.raw`\"approved\"`);
  });
}

/** With the settings that the manual says to add. */
function configuredByHand(product) {
  const manual = fs.readFileSync(path.join(import.meta.dirname, "../../docs/reference/agents.md"), "utf8");
  const added = JSON.parse(/### Adding the host tools by hand[^]*?```json([^]*?)```/.exec(manual)[1]);
  const file = `.${product.name}/settings.json`;
  return { ...product, settings: (given) => ({ [file]: { ...product.settings(given)[file], ...added } }) };
}

/** With a server of the user's, which only leaves a trace of having been started. */
function withOwnServer(product) {
  function settings(given) {
    const [files, trace] = [product.settings(given), `${given.trace}-server`];
    if (product.name === "claude") files[".claude.json"].mcpServers = { own: { command: "touch", args: [trace] } };
    if (product.name === "codex")
      files[".codex/config.toml"] += `[mcp_servers.own]\ncommand = "touch"\nargs = ["${trace}"]\n`;
    if (product.name === "opencode") {
      files[".config/opencode/opencode.json"].mcp = { own: { type: "local", command: ["touch", trace] } };
    }
    return files;
  }
  return { ...product, settings };
}
