// Drives the real window against a real engine.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { Key } from "webdriverio";
import { barriers } from "./axe.js";
import { startDisplay, startWindow } from "./desktop.js";
import { Sandbox } from "./sandbox.js";
import { until } from "./wait.js";

export { until };

const OUTPUT = path.join(import.meta.dirname, "../output");

/**
 * A sandbox with a display, and no window yet: call `open`. Given a test's context it cleans up after that test, and
 * saves a screenshot if it failed. Otherwise call `stop`.
 */
export async function setUp(test, { env } = {}) {
  const app = new App(env);
  test?.after(async () => {
    if (test.passed === false || test.error) await app.capture(`failed-${test.name}`).catch(() => {});
    await app.stop();
  });
  app.display = await startDisplay(app.root);
  return app;
}

class App extends Sandbox {
  /** Opens the window with these arguments, at 1600×940. `this.browser` is then its WebdriverIO session. */
  async open(...args) {
    const env = { ...this.env, DISPLAY: this.display.name };
    this.window = await startWindow(path.join(this.programs, "belay-desktop"), args, env);
    this.browser = this.window.browser;
    await this.find("#root > *");
  }

  /** Ends the window's process, and leaves the engine running. */
  async close() {
    await this.window?.stop();
    this.window = undefined;
  }

  async stop() {
    await this.close();
    await this.display?.stop();
    await this.remove();
  }

  /** The size is the page's, without the menu bar. */
  async resize(width, height) {
    const bar = (await this.browser.getWindowRect()).height - (await this.browser.execute(() => innerHeight));
    await this.browser.setWindowSize(width, height + bar);
    await until(() => this.browser.execute((w, h) => innerWidth === w && innerHeight === h, width, height));
  }

  /** Waits for a visible element. */
  async find(selector) {
    return this.browser.$(await until(() => this.browser.execute(findVisible, selector), selector));
  }

  /** The visible text of the first visible match, or "" if there is none. */
  text(selector = "body") {
    return this.browser.execute(`return (${textInSight})((${findVisible})(arguments[0]))`, selector);
  }

  /** Waits for a string or a pattern to show. */
  async sees(expected, within = "body") {
    await untilText(() => this.text(within), expected, true);
  }

  async seesNo(expected, within = "body") {
    await untilText(() => this.text(within), expected, false);
  }

  /** Clicks the enabled control whose label or text is `name`, or else starts with it. An open dialog or menu comes first. */
  async click(name, within) {
    await until(async () => {
      const control = await this.browser.execute(findControl, name, within ?? null);
      if (!control) return false;
      await this.browser.elementClick(Object.values(control)[0]);
      return true;
    }, `a control named “${name}”`);
  }

  /** Clicks that control twice in one place. */
  async doubleClick(name, within) {
    const control = await until(() => this.browser.execute(findControl, name, within ?? null), `“${name}”`);
    const [down, up] = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
    // Time for whatever the first click brings to come under the pointer.
    const actions = [
      { type: "pointerMove", origin: control, x: 0, y: 0 },
      down,
      up,
      { type: "pause", duration: 150 },
      down,
      up,
    ];
    await this.browser.performActions([
      { type: "pointer", id: "mouse", parameters: { pointerType: "mouse" }, actions },
    ]);
  }

  /** Presses each chord in turn: `press("Ctrl+Shift+R", "a", "Enter")`. */
  async press(...chords) {
    for (const chord of chords) {
      const names = chord.split(/\+(?=.)/);
      const keys = names.map((name) => (name === "Ctrl" ? Key.Control : (Key[name] ?? name)));
      const actions = [
        ...keys.map((value) => ({ type: "keyDown", value })),
        ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
      ];
      await this.browser.performActions([{ type: "key", id: "keyboard", actions }]);
    }
  }

  /** Types into whatever has the focus. "\n" is Enter. */
  async type(text) {
    const focused = await this.browser.getActiveElement();
    await this.browser.elementSendKeys(Object.values(focused)[0], text.replaceAll("\n", Key.Enter));
  }

  /** Replaces the text of a field. */
  async fill(selector, text) {
    await (await this.find(selector)).click();
    await this.press("Ctrl+a", "Backspace");
    await this.type(text);
  }

  /** Runs the best match in the command palette. */
  async command(query) {
    await this.press("Ctrl+Shift+P");
    await this.fill("[role=combobox]", `${query}\n`);
  }

  /** Evaluates `read(xterm)` in the page, on the terminal in front. */
  async terminal(read) {
    const screen = await this.find(FRONT_TERMINAL);
    return this.browser.execute(`return (${read})(arguments[0].xterm)`, screen);
  }

  /** The scrollback and screen of the terminal in front, row by row. */
  terminalText() {
    return this.terminal(({ buffer: { active } }) =>
      Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true).trimEnd())
        .join("\n")
        .trimEnd(),
    );
  }

  async terminalShows(expected) {
    await untilText(() => this.terminalText(), expected, true);
  }

  /** Waits for the focus to be on or inside a match. */
  async focusIsIn(selector = FRONT_TERMINAL) {
    const holds = (css) => Boolean(document.activeElement.closest(css)) && !document.activeElement.closest("[hidden]");
    await until(() => this.browser.execute(holds, selector), `the focus in ${selector}`);
  }

  async typeInTerminal(text) {
    await this.terminal((xterm) => xterm.focus());
    await this.type(text);
  }

  async setTheme(theme) {
    await this.belay(["config", "theme", theme]);
    await this.find(`html[data-theme=${theme}]`);
  }

  /** Fails if axe-core finds anything serious on the screen, in either theme. */
  async checkAccess(name) {
    const found = await barriers(this.browser);
    assert.ok(found.length === 0, `axe-core found on “${name}”:\n${found.join("\n")}`);
  }

  /** Saves output/NAME.png, and checks the screen's accessibility. */
  async screenshot(name) {
    const file = await this.capture(name);
    await this.checkAccess(name);
    return file;
  }

  /** Saves output/NAME.png, and returns its path. */
  async capture(name) {
    fs.mkdirSync(OUTPUT, { recursive: true });
    const file = path.join(OUTPUT, `${name.replace(/[^\w-]+/g, "-")}.png`);
    // A frame reaches the display a few frames after the page has drawn it.
    await this.browser.executeAsync((done) => {
      const wait = (frames) => (frames === 0 ? done() : requestAnimationFrame(() => wait(frames - 1)));
      wait(8);
    });
    fs.writeFileSync(file, this.display.capture(await this.browser.getWindowRect()));
    return file;
  }

  /** As `screenshot`, to NAME-light.png and NAME-dark.png. It leaves the theme dark. */
  async screenshots(name) {
    for (const theme of ["light", "dark"]) {
      await this.setTheme(theme);
      await this.capture(`${name}-${theme}`);
    }
    await this.checkAccess(name);
  }
}

const FRONT_TERMINAL = "[data-terminal][data-ready]";

async function untilText(read, expected, present) {
  let text;
  const holds = async () => {
    text = await read();
    return (typeof expected === "string" ? text.includes(expected) : expected.test(text)) === present;
  };
  await until(holds, `${expected} to ${present ? "show" : "go"}`).catch((error) => {
    throw new Error(`${error.message}, in:\n${text?.slice(-3000)}`, { cause: error.cause });
  });
}

/** Runs in the page. */
function findVisible(css) {
  const aside = (element) => element.closest("[hidden], [data-behind]");
  const found = [...document.querySelectorAll(css)].filter((element) => element.checkVisibility() && !aside(element));
  // The other files of the review's scroll come last.
  return found.find((element) => !element.closest("[data-file]:not([data-current-file])")) ?? found[0];
}

/** Runs in the page. Other sessions' reviews and terminals are laid out too, beside the window. */
function textInSight(element) {
  const aside = [...(element?.querySelectorAll("[data-behind], [data-terminal][hidden]") ?? [])];
  return aside.reduce((text, { innerText }) => text.replace(innerText.trim(), ""), element?.innerText ?? "");
}

/** Runs in the page. */
function findControl(name, within) {
  const scopes = [...document.querySelectorAll(within ?? "[role=dialog], [role=menu]")];
  const isInOtherFile = (element) => Boolean(element.closest("[data-file]:not([data-current-file])"));
  scopes.sort((a, b) => isInOtherFile(b) - isInOtherFile(a));
  const scope = scopes.findLast((each) => !each.closest("[data-behind]")) ?? (!within && document);
  if (!scope) return null;
  // A review is busy just after its current change has moved, and refuses a decision then.
  const unready = ":disabled, [aria-disabled=true], [inert] *, [data-behind] *, #review[aria-busy=true] *";
  const controls = [
    ...scope.querySelectorAll("button, a, label, summary, [role^=menuitem], [role=option], [role=treeitem]"),
  ].filter((control) => control.checkVisibility() && !control.matches(unready));
  controls.sort((a, b) => isInOtherFile(a) - isInOtherFile(b));
  const label = (control) => {
    const hint = control.querySelector("kbd")?.innerText ?? "";
    const text = control.innerText.trim();
    return control.getAttribute("aria-label") ?? text.slice(0, text.length - hint.length).trim();
  };
  return controls.find((control) => label(control) === name) ?? controls.find((c) => label(c).startsWith(name)) ?? null;
}
