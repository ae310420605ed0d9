import { languageOf } from "./languages";
import type { Token } from "./tokenize";
import type { Job } from "./worker";

/** In UTF-16 units. Receiving the tokens of more would hold up the window; pass longer text in parts. */
export const MAX_HIGHLIGHT_LENGTH = 300_000;

/** A grammar that backtracks for ever must not keep the colour from every other file. */
const TIME_LIMIT_MS = 5_000;

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

/**
 * One list of tokens for each piece of `text.split("\n")`, or null if the language is unknown or the text too long.
 * `language` is a path or a fence's label. A job whose `signal` aborts while it waits gives null too.
 */
export function highlight(text: string, language: string, signal?: AbortSignal): Promise<Token[][] | null> {
  const known = languageOf(language);
  if (!known || text.length > MAX_HIGHLIGHT_LENGTH) return Promise.resolve(null);
  const result = queue.then(() => (signal?.aborted ? null : run({ text, language: known }))).catch(() => null);
  queue = result;
  return result;
}

function run(job: Job): Promise<Token[][] | null> {
  const running = (worker ??= new Worker(new URL("./worker.ts", import.meta.url), {
    type: "module",
  }));
  return new Promise((resolve) => {
    const giveUp = (): void => {
      clearTimeout(timer);
      running.terminate();
      worker = undefined;
      resolve(null);
    };
    const timer = setTimeout(giveUp, TIME_LIMIT_MS);
    running.onerror = giveUp;
    running.onmessage = ({ data }: MessageEvent<Token[][] | null>) => {
      clearTimeout(timer);
      resolve(data);
    };
    running.postMessage(job);
  });
}
