import { expect, test } from "vitest";
import manual from "../../../docs/reference/keyboard.md?raw";
import { SHORTCUTS } from "./shortcuts";

const sources = import.meta.glob<string>(["../**/*.{ts,tsx}", "!../**/*.test.*"], {
  query: "?raw",
  import: "default",
  eager: true,
});
const code = Object.values(sources).join("\n");

test("every shortcut in the code is in the table, where clashes are found, and the reverse", () => {
  const inCode = new Set(code.match(/"Ctrl\+(Shift\+[^"]+|[^"A-Z])"/g)?.map((keys) => JSON.parse(keys) as string));
  expect([...inCode].sort()).toEqual(SHORTCUTS.map(({ keys }) => keys).sort());
});

test("the manual has each shortcut as the table does", () => {
  for (const { title, keys, mac, setting } of SHORTCUTS) {
    expect(manual.replaceAll("\\\\", "\\")).toContain(`| ${title} | ${keys} | ${mac} | \`${setting}\` |`);
  }
});
