import { expect, test } from "vitest";
import { fileLocationsIn, withLinks } from "./spans";

test("a place that spans several colours is one link, and no text is lost", () => {
  const texts = ["ok\n", "src/a.ts", ":", "12", ":3 - error, see gone.ts:4 at 10:30\n"];
  const pieces = texts.map((text, color) => ({ text, color, bold: false }));
  const spans = withLinks(pieces, fileLocationsIn(pieces), new Map([["src/a.ts", "web/src/a.ts"]]));
  expect(spans.map((span) => span.pieces.map(({ text }) => text).join(""))).toEqual([
    "ok\n",
    "src/a.ts:12:3",
    " - error, see gone.ts:4 at 10:30\n",
  ]);
  expect(spans[1]?.place).toEqual({ path: "web/src/a.ts", line: 12 });
  expect(spans[1]?.pieces.map(({ color }) => color)).toEqual([1, 2, 3, 4]);
});
