import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { recorder, running } from "./harness/terminal.js";

const DIALOG = "[role=dialog]";
const STATUS_BAR = "footer:not(section *)";
const field = (key) => `[id='${key}']`;

test("the settings screen and the file follow each other, and a mistake locks the screen", async (t) => {
  const { app } = await running(t, "shell");
  const file = path.join(app.env.BELAY_HOME, "settings.toml");
  const shows = (key, value) => until(async () => (await (await app.find(field(key))).getValue()) === value, key);
  const saved = (key, value) => until(async () => (await app.json(["config", key])) === value, key);
  fs.writeFileSync(file, "# mine\n[terminal]\nfont_size = 13 # for the laptop\n");

  await app.press("Ctrl+,");
  await shows("terminal.font_size", "13");
  await app.fill(field("terminal.font_size"), "500\n");
  await app.sees("from 6 to 72", DIALOG);
  await app.fill(field("terminal.font_size"), "15\n");
  await app.fill(field("terminal.font"), "DejaVu Sans Mono");
  await app.press("Tab");
  await saved("terminal.font", "DejaVu Sans Mono");
  assert.match(fs.readFileSync(file, "utf8"), /^# mine\n\[terminal\]\nfont_size = 15 # for the laptop\n/);
  await until(async () =>
    /^15 "DejaVu/.test(await app.terminal(({ options }) => `${options.fontSize} ${options.fontFamily}`)),
  );
  await app.screenshots("settings");

  const broken = "theme = 'dark'\n[terminal]\nfont_size = 'big'\n";
  fs.writeFileSync(file, broken);
  await app.sees("line 3: terminal.font_size must be a whole number", DIALOG);
  await app.find(`${field("terminal.font_size")}:disabled`);
  await app.screenshot("settings-mistake");
  await app.press("Escape", "Ctrl+=");
  await app.sees("Correct or delete the file", "[aria-label=Notifications]");
  await app.click("Dismiss");
  assert.equal(fs.readFileSync(file, "utf8"), broken);
  await app.press("Ctrl+,");
  fs.writeFileSync(file, "[terminal]\nfont_size = 11\n");
  await shows("terminal.font_size", "11");

  const sections = {
    "Shell and editor": "Scrollback",
    Agents: "Add an agent",
    Context: "Budget for one message",
    Storage: "Keep turns for",
    Protection: "Everything that cannot be made again is protected",
    Notifications: "When an agent finishes",
  };
  for (const [title, text] of Object.entries(sections)) {
    await app.press("ArrowDown");
    await app.sees(text, `[role=tabpanel][aria-label='${title}']`);
    await app.screenshot(`settings-${title}`);
  }
  await app.press("Tab", "Tab", "Space");
  await saved("notifications.finished", false);

  await app.click("Shell and editor");
  await app.click("Let screen readers read terminals");
  await app.press("Escape");
  await app.typeInTerminal("echo spoken$((6 * 7))\n");
  await until(async () => /spoken42/.test(await app.browser.$(".xterm-accessibility-tree").getProperty("textContent")));
  await app.checkAccess("screen reader");
});

test("a shortcut is moved, but not to a key that a shell or another shortcut uses", async (t) => {
  const { app, received } = await running(t, recorder());
  async function give(keys) {
    await app.click("Search commands:");
    await app.press(keys);
  }
  await app.command("Settings: Keys");
  await give("Ctrl+r");
  await app.sees("shells and agents use Ctrl+R", DIALOG);
  await give("Ctrl+Shift+N");
  await app.sees('Ctrl+Shift+N is for "New session"', DIALOG);
  await give("Escape");
  await give("Ctrl+Shift+Z");
  await app.sees("Ctrl Shift Z", DIALOG);
  await app.screenshots("settings-keys");
  await app.press("Escape");
  await app.sees("Ctrl Shift Z", STATUS_BAR);

  await app.focusIsIn();
  await app.press("Ctrl+Shift+P", "a", "Ctrl+Shift+Z");
  await app.find("[role=combobox]");
  await until(() => received() === "a");
  await app.belay(["config", "keys.palette", ""]);
  await app.sees("Ctrl Shift P", STATUS_BAR);
});
