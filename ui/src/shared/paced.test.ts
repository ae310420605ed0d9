import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { paced } from "./paced";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Runs a task once, then asks for it again while keys come for `typingMs`. Gives the time until it ran again. */
async function delayOf({ takesMs, typingMs, into = "textarea" }) {
  const starts = [];
  const run = paced(async () => {
    starts.push(performance.now());
    await new Promise((done) => setTimeout(done, takesMs));
  });
  run();
  await vi.runAllTimersAsync();

  const field = document.body.appendChild(document.createElement(into));
  const press = () => field.dispatchEvent(new KeyboardEvent("keydown"));
  for (let at = 200; at <= typingMs; at += 200) setTimeout(press, at);
  press();
  const askedAt = performance.now();
  run();
  await vi.runAllTimersAsync();
  return starts[1] - askedAt;
}

test("only a slow refresh waits for a pause in the typing, and not for ever", async () => {
  expect(await delayOf({ takesMs: 50, typingMs: 2000 })).toBe(0);
  expect(await delayOf({ takesMs: 300, typingMs: 2000 })).toBe(2500);
  expect(await delayOf({ takesMs: 300, typingMs: 60_000 })).toBe(5000);
});

test("the review's own keys are not typing", async () => {
  await vi.advanceTimersByTimeAsync(120_000);
  expect(await delayOf({ takesMs: 300, typingMs: 2000, into: "section" })).toBe(0);
});
