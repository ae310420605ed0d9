import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

/**
 * Agents save the user's answers among their settings, so a product lists what its own screens add: `saves` maps a
 * file to a pattern for those keys or lines. All else must be as it was, and no other settings file may have come.
 */
export function assertSettingsUntouched({ sandbox, product, settings, trace }) {
  const read = (file) => fs.readFileSync(path.join(sandbox.home, file), "utf8");
  for (const [file, before] of Object.entries(settings)) {
    const saved = product.saves?.[file];
    if (!saved) {
      assert.equal(read(file), asText(before), file);
    } else if (typeof before === "string") {
      assert.equal(read(file).replace(saved, "").trim(), before.trim(), file);
    } else {
      const others = Object.entries(JSON.parse(read(file))).filter(([key]) => key in before || !saved.test(key));
      assert.deepEqual(Object.fromEntries(others), before, file);
    }
  }

  const files = fs.readdirSync(sandbox.home, { recursive: true });
  const isSetting = (file) => product.settingsFiles.test(file) && fs.statSync(path.join(sandbox.home, file)).isFile();
  assert.deepEqual(
    files.filter((file) => isSetting(file) && !(file in settings)),
    [],
  );
  for (const file of Object.keys(settings)) assert.doesNotMatch(read(file), /belay.? hook|belay\.js|BELAY_/, file);
  if (product.hasHooks) assert.ok(fs.existsSync(trace), "The user's own hook never ran");
}

export const asText = (content) => (typeof content === "string" ? content : JSON.stringify(content));
