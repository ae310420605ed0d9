import { afterEach, expect, test, vi } from "vitest";
import { FrameBuffer } from "./FrameBuffer";

const frame = (text: string): string => `\x1b[?2026h${text}\x1b[?2026l`;

function collect(): { frames: FrameBuffer; written: string[] } {
  const written: string[] = [];
  return { frames: new FrameBuffer((bytes) => written.push(String.fromCharCode(...bytes))), written };
}

const bytesOf = (text: string): Uint8Array => Uint8Array.from(text, (character) => character.charCodeAt(0));

afterEach(() => vi.useRealTimers());

test("each frame arrives in one piece and no byte is lost, however the output is cut", () => {
  const output = `before\x80\xff${frame("one")}between${frame("two")}${frame("three")}after`;
  for (let size = 1; size <= output.length; size++) {
    const { frames, written } = collect();
    for (let at = 0; at < output.length; at += size) frames.push(bytesOf(output.slice(at, at + size)));
    expect(written.join("")).toBe(output);
    for (const text of ["one", "two", "three"]) {
      expect(written.some((piece) => piece.includes(`h${text}\x1b[?2026l`))).toBe(true);
    }
  }
});

test("a frame that never ends is shown after a moment", () => {
  vi.useFakeTimers();
  const { frames, written } = collect();
  frames.push(bytesOf("a\x1b[?2026hb"));
  expect(written).toEqual(["a"]);
  vi.runAllTimers();
  frames.push(bytesOf("c"));
  expect(written).toEqual(["a", "\x1b[?2026hb", "c"]);
});
