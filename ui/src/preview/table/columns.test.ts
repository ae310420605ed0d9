import { expect, test } from "vitest";
import { describeColumns, sortRows } from "./columns";

function sorted(cells, { delimiter = ",", descending = false } = {}) {
  const rows = cells.map((cell) => [cell]);
  const columns = describeColumns({ delimiter, header: ["a"], rows, preamble: [] });
  return sortRows(rows, columns, { column: 0, descending }).map((index) => cells[index]);
}

test.each([
  ["numbers", ["-10", "(3)", "0.25", "0.5", "$9", "1,200.50", "2e3"]],
  ["decimal commas", ["0,25", "0,5", "9", "1.200,50"]],
  ["long ids", ["9007199254740992", "9007199254740993"]],
  ["times in several zones", ["2026-01-31T12:00:00+02:00", "2026-01-31T11:00:00Z"]],
  ["days before months", ["31/01/2026", "01/02/2026"]],
  ["months before days", ["12/31/2025", "01/02/2026"]],
  ["dotted dates", ["02.01.2026", "01.02.2026"]],
  ["words", ["apple", "Item 2", "item 10"]],
])("%s sort by value", (_, cells) => {
  expect(sorted(cells.toReversed())).toEqual(cells);
});

test("semicolons decide a comma that could be either", () => {
  expect(sorted(["2", "1,500"])).toEqual(["2", "1,500"]);
  expect(sorted(["2", "1,500"], { delimiter: ";" })).toEqual(["1,500", "2"]);
});

test("missing values come last in both directions", () => {
  expect(sorted(["", "n/a", "1", "2"])).toEqual(["1", "2", "n/a", ""]);
  expect(sorted(["", "n/a", "1", "2"], { descending: true })).toEqual(["2", "1", "n/a", ""]);
});

test("cells beyond the header get a column", () => {
  const columns = describeColumns({ delimiter: ",", header: ["a"], rows: [["1", "01/02/2026"]], preamble: [] });
  expect(columns.map(({ name, type }) => [name, type])).toEqual([
    ["a", "number"],
    ["B", "text"],
  ]);
});
