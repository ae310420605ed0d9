// These fail when a new xterm.js changes a private part that internals.ts, sheets.ts or the CSS relies on.

import { Terminal } from "@xterm/xterm";
import { beforeEach, expect, test, vi } from "vitest";
import { drawNow, shrinkParser, skipEmptySelections } from "./internals";
import { openWithSharedSheet } from "./sheets";

beforeEach(() => {
  vi.stubGlobal("matchMedia", () => ({ addListener() {}, removeListener() {} }));
  vi.spyOn(HTMLCanvasElement.prototype, "getContext").mockReturnValue({ measureText: () => ({ width: 8 }) });
});

function opened() {
  const xterm = new Terminal({ rows: 4 });
  xterm.open(document.body.appendChild(document.createElement("div")));
  return xterm;
}

const write = (xterm, text) => new Promise((done) => xterm.write(text, done));
const nextFrame = () => new Promise((done) => requestAnimationFrame(done));

test("the parser gives its buffer back, and makes a new one when it needs to", async () => {
  const xterm = new Terminal();
  const room = () => xterm._core._inputHandler._parseBuffer.length;
  await write(xterm, "a".repeat(100_000));
  expect(room()).toBeGreaterThanOrEqual(100_000);
  shrinkParser(xterm);
  expect(room()).toBe(4096);
  await write(xterm, `${"b".repeat(100_000)}\r\nend`);
  expect(xterm.buffer.active.getLine(xterm.buffer.active.length - 1).translateToString(true)).toBe("end");
});

test("a screen stops drawing when it is told that it is out of sight, and draws when it is back", async () => {
  const xterm = opened();
  drawNow(xterm, false);
  await nextFrame();
  await write(xterm, "hello");
  await nextFrame();
  expect(xterm.element.querySelector(".xterm-rows").textContent).not.toContain("hello");
  drawNow(xterm, true);
  await nextFrame();
  expect(xterm.element.querySelector(".xterm-rows").textContent).toContain("hello");
});

test("scrolling draws the selection only if there is one", async () => {
  async function drawsAtScroll(prepare) {
    const xterm = opened();
    await write(xterm, "first\r\n");
    const draw = vi.spyOn(xterm._core._renderService._renderer.value, "handleSelectionChanged");
    prepare(xterm);
    await write(xterm, "line\r\n".repeat(10));
    await nextFrame();
    return draw.mock.calls.length > 0;
  }
  expect(await drawsAtScroll(() => {}), "xterm.js still draws an empty selection").toBe(true);
  expect(await drawsAtScroll(skipEmptySelections)).toBe(false);
  expect(await drawsAtScroll((xterm) => (skipEmptySelections(xterm), xterm.select(0, 0, 3)))).toBe(true);
});

test("screens that look alike share one style sheet, whose rules reach both", () => {
  const screens = [1, 2].map(() => {
    const [xterm, element] = [new Terminal({ theme: { foreground: "#123456" } }), document.createElement("div")];
    const release = openWithSharedSheet(xterm, element);
    document.body.append(element);
    return { element, release };
  });
  const sheets = () => document.querySelectorAll("body > style").length;
  expect(sheets()).toBe(1);
  for (const { element, release } of screens) {
    expect(element.querySelector("style")).toBeNull();
    expect(getComputedStyle(element.querySelector(".xterm-rows")).color).toBe("rgb(18, 52, 86)");
    release();
  }
  expect(sheets()).toBe(0);
});

test("the classes and the animation that Belay's style sheets name are still there", async () => {
  const xterm = opened();
  await write(xterm, "\x1b[2mdim\x1b[0;7minverse\x1b[0;31mred");
  await nextFrame();
  const textIn = (selector) => xterm.element.querySelector(`.xterm-rows ${selector}`)?.textContent;
  expect([".xterm-dim", ".xterm-bg-257", ".xterm-fg-1"].map(textIn)).toEqual(["dim", "inverse", "red"]);
  expect(xterm.element.querySelector(".xterm-viewport")).not.toBeNull();
  expect(xterm.element.textContent).toMatch(/@keyframes blink_block_\d+/);
});
