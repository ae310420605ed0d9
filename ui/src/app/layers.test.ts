import { ESLint } from "eslint";
import { expect, test } from "vitest";

const eslint = new ESLint({ cwd: `${import.meta.dirname}/../../..` });

async function objections(file: string, code: string): Promise<string> {
  const [{ messages }] = await eslint.lintText(code, { filePath: `ui/src/${file}` });
  return messages.flatMap(({ ruleId, message }) => (ruleId === "belay/layers" ? message : [])).join();
}

test.each([
  ["features/git/a.ts", 'import "../review/focus";', "One feature may not import another"],
  ["features/git/finish/a.ts", 'import type { A } from "../../review/focus";', "One feature may not import another"],
  ["features/git/a.ts", 'void import("../../features/review/focus");', "One feature may not import another"],
  ["features/git/a.ts", 'export * from "../../app/App";', "`features` may not import `app`"],
  ["features/review/a.ts", 'import "../../formats/table";', "Import `formats` itself"],
  ["formats/table/a.ts", 'export { a } from "../../features/review/focus";', "`formats` may not import `features`"],
  ["data/a.ts", 'import "../formats";', "`data` may not import `formats`"],
  ["shared/a.ts", 'import "../host";', "`shared` may not import `host`"],
  ["host/a.ts", 'import "../data/sessions";', "`host` may not import `data`"],
  ["other/a.ts", 'import "../host";', "Put this file in one of"],
])("ESLint refuses %s with %s", async (file, code, message) => {
  expect(await objections(file, code)).toContain(message);
});

test("ESLint lets a feature import itself and the layers below", async () => {
  const code = ["../parts", "../../../formats", "../../../data/sessions"].map((path) => `import "${path}";`).join("\n");
  expect(await objections("features/git/finish/a.ts", code)).toBe("");
});
