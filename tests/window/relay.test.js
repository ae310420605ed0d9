import assert from "node:assert/strict";
import { test } from "node:test";
import { setUp } from "./harness/index.js";

// Tauri's own way gives an ArrayBuffer. This fails if a new Tauri changes the private function that Belay calls instead.
test("the engine's text reaches the page as a string, through Tauri's private callback", async (t) => {
  const app = await setUp(t);
  await app.open();
  assert.equal(await app.browser.execute(() => typeof window.__TAURI_INTERNALS__.runCallback), "function");
  const { message, index } = await app.browser.executeAsync((done) => {
    const { invoke, transformCallback } = window.__TAURI_INTERNALS__;
    const request = new TextEncoder().encode('{"id":1,"method":"subscribe","params":{}}\n');
    void invoke("link_open", { attach: null, output: `__CHANNEL__:${transformCallback(done)}` }).then(({ id }) =>
      invoke("link_write", request, { headers: { link: String(id) } }),
    );
  });
  assert.equal(index, 0);
  assert.deepEqual(JSON.parse(message.split("\n")[0]), { reply: { id: 1, value: null } });
});
