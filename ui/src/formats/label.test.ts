import { expect, test } from "vitest";
import formats from "./formats.json";
import { previewLabel } from "./label";

test.each(Object.entries(formats.examples))("%s has the view that the engine gives it", (path, label) => {
  expect(previewLabel(path)).toBe(label);
});
