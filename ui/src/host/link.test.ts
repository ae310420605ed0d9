import { expect, test, vi } from "vitest";
import { openEngineLink } from "./link";

// On Linux the desktop process calls a channel's private callback itself, in this form. A window test has its half.
test("Tauri's channel takes `{ message, index }`, and puts the messages in order", async () => {
  let deliver;
  vi.stubGlobal("__TAURI_INTERNALS__", {
    transformCallback: (callback) => ((deliver = callback), 1),
    invoke: async () => ({ id: 1, attached: null }),
  });
  const texts = [];
  (await openEngineLink(null)).read(
    (bytes) => texts.push(new TextDecoder().decode(bytes)),
    () => {},
  );
  deliver({ message: "second", index: 1 });
  deliver({ message: "first", index: 0 });
  expect(texts).toEqual(["first", "second"]);
});
