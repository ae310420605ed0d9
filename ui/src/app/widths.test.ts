import { expect, test } from "vitest";
import { computeWidths, REVIEW_MIN } from "./widths";

const wishes = { fontSize: 13, sessionsOpen: true, sessionsWidth: 248, terminalsShare: 0.4, both: true };

test("at every usable width the terminal keeps 80 columns and the review its minimum", () => {
  for (let windowWidth = 1100; windowWidth < 2600; windowWidth += 7) {
    for (const [terminalsShare, sessionsWidth] of [
      [0, 420],
      [0.4, 248],
      [1, 9000],
      [-3, -1],
    ]) {
      const { terminals, shared } = computeWidths({ ...wishes, windowWidth, terminalsShare, sessionsWidth });
      expect(terminals).toBeGreaterThanOrEqual(80 * 8 + 22);
      expect(shared - terminals).toBeGreaterThanOrEqual(REVIEW_MIN);
    }
  }
});

test("the sessions fold first, and come back when a column is hidden", () => {
  expect(computeWidths({ ...wishes, windowWidth: 1600 }).sessions).toBe(248);
  expect(computeWidths({ ...wishes, windowWidth: 1100 }).sessions).toBeNull();
  expect(computeWidths({ ...wishes, windowWidth: 1100, both: false }).sessions).toBe(248);
});

test("a huge font does not push the review out", () => {
  const { terminals, shared } = computeWidths({ ...wishes, windowWidth: 1100, fontSize: 40 });
  expect(shared - terminals).toBe(REVIEW_MIN);
});
