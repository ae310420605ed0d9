import { expect, test } from "vitest";
import { wordMarks } from "../../../shared/wordMarks";
import { Lines } from "./lines";
import { BlockMarks } from "./marks";
import { piecesOf } from "../../../shared/highlight/pieces";

const cut = (text, spans) => spans.map((span) => text.slice(...span));

test("only the words that changed are marked, and neighbours join", () => {
  const [before, after] = ["pay the old price now", "pay a new price today"];
  const marks = wordMarks(before, after);
  expect(cut(before, marks.old)).toEqual(["the old", "now"]);
  expect(cut(after, marks.new)).toEqual(["a new", "today"]);
});

test("text without spaces is marked by character, and emoji stay whole", () => {
  expect(cut("価格を丸める😀", wordMarks("価格を決める😁", "価格を丸める😀").new)).toEqual(["丸", "😀"]);
});

test("a line is compared with the one most like it, not the one opposite", () => {
  const old = new Lines("let amount = self.amount.round_dp(2);\n");
  const now = new Lines("let places = self.currency.minor_units();\nlet amount = self.amount.round_dp(places);\n");
  const marks = new BlockMarks({ old, new: now }, { old_index: 0, old_lines: 1, new_index: 0, new_lines: 2 });
  expect(cut(old.text(0), marks.of("old", 0))).toEqual(["2"]);
  expect(marks.of("new", 0)).toEqual([]);
  expect(cut(now.text(1), marks.of("new", 1))).toEqual(["places"]);
});

test("one edit in the middle of a huge line is in view while the rest folds", () => {
  const half = "a=1;".repeat(100_000);
  const line = `${half}needle;${half}`;
  const marks = wordMarks(`${half}hay;${half}`, line).new;
  const pieces = piecesOf(line, undefined, marks, false);
  const shown = pieces
    .flatMap((piece) => piece.tokens ?? [])
    .map((token) => token.text)
    .join("");
  expect(pieces.filter((piece) => piece.marked).map((piece) => piece.tokens[0].text)).toEqual(["needle"]);
  expect(shown.length).toBeLessThan(1000);
  expect(shown.length + pieces.reduce((sum, piece) => sum + (piece.length ?? 0), 0)).toBe(line.length);
  expect(piecesOf(line, undefined, marks, true).every((piece) => piece.type === "text")).toBe(true);
});

test("a mark that crosses tokens keeps their colours", () => {
  const tokens = [
    { text: "let", kind: "keyword" },
    { text: " a", kind: null },
  ];
  expect(piecesOf("let a", tokens, [[2, 4]], false)[1].tokens).toEqual([
    { text: "t", kind: "keyword" },
    { text: " ", kind: null },
  ]);
});
