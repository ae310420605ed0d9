import { expect, test } from "vitest";
import { MAX_HEIGHT, rescale } from "./scale";

const FULL = 50_000_000 * 28;

test("the ends of a huge list are the ends of its scroll bar, pixel for pixel", () => {
  for (const distance of [0, 1, 5_000]) {
    expect(rescale(distance, MAX_HEIGHT, FULL)).toBe(distance);
    expect(rescale(MAX_HEIGHT - distance, MAX_HEIGHT, FULL)).toBe(FULL - distance);
  }
});

test("every place on the scroll bar leads further on, and back to itself", () => {
  let before = -1;
  for (let top = 0; top <= MAX_HEIGHT; top += 9_973) {
    const offset = rescale(top, MAX_HEIGHT, FULL);
    expect(offset).toBeGreaterThan(before);
    expect(rescale(offset, FULL, MAX_HEIGHT)).toBe(top);
    before = offset;
  }
});
