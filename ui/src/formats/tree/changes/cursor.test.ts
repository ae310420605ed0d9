import { expect, test } from "vitest";
import type { TreeChanges, TreeRow } from "../../../host";
import { cursorOnPage, step } from "./cursor";

/** Each letter is a row of the change with that id, and a dot is any other row. */
function page(rows: string, rest: Partial<TreeChanges> = {}): TreeChanges {
  const ids = [...new Set(rows.replaceAll(".", ""))];
  const row = (id: string): Partial<TreeRow> => ({
    change: id === "." ? null : { id, kind: "added", row: rows.indexOf(id), number: ids.indexOf(id) + 1 },
  });
  return { rows: [...rows].map(row), first: 0, total: rows.length, previous: null, next: null, ...rest } as TreeChanges;
}

test("steps pass over a change's further rows, and lead off the page", () => {
  const shown = page(".aa.b", { total: 900, next: 700 });
  expect([step(shown, 1, 1)?.row, step(shown, 4, 1)?.row, step(shown, 1, -1)]).toEqual([4, 700, null]);
});

test("the cursor stays on its change when others arrive above", () => {
  expect(cursorOnPage(cursorOnPage(null, page(".b")), page(".aa.b"))).toMatchObject({ row: 4, change: { id: "b" } });
});

test("a decided change hands the cursor to the next, wherever that is, or else to the last", () => {
  const onB = step(page(".a..b.c"), 1, 1);
  expect(cursorOnPage(onB, page(".a.c"))?.change?.id).toBe("c");
  expect(cursorOnPage(onB, page(".a....", { total: 900, next: 700 }))?.row).toBe(700);
  expect(cursorOnPage(onB, page(".a"))?.change?.id).toBe("a");
});
