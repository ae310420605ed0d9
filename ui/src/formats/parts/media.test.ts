import { expect, test } from "vitest";
import { resolvePath } from "./media";

test.each([
  ["chart.png", "docs/chart.png"],
  ["./img/my%20chart.png?raw=1#top", "docs/img/my chart.png"],
  ["../README.md", "README.md"],
  ["/src/100%.rs", "src/100%.rs"],
  ["../../etc/passwd", null],
  ["%2e%2e/%2e%2e%2fsecret", null],
  ["//example.com/a.png", null],
  ["file:///etc/passwd", null],
  ["#heading", null],
])("%s in docs/a.md names %s", (address, path) => {
  expect(resolvePath("docs/a.md", address)).toBe(path);
});
