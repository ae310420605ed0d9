import { timedWorker } from "../timedWorker";
import { languageOf } from "./languages";
import type { Token } from "./tokenize";
import type { Job } from "./worker";

/** In UTF-16 units. Receiving the tokens of more would hold up the window; pass longer text in parts. */
export const MAX_HIGHLIGHT_LENGTH = 300_000;

/** A grammar that backtracks for ever must not keep the colour from every other file. */
const TIME_LIMIT_MS = 5_000;

const colour = timedWorker<Job, Token[][] | null>(
  () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }),
  TIME_LIMIT_MS,
);

/**
 * One list of tokens for each piece of `text.split("\n")`, or null if the language is unknown or the text too long.
 * `language` is a path or a fence's label. A job whose `signal` aborts while it waits gives null too.
 */
export function highlight(text: string, language: string, signal?: AbortSignal): Promise<Token[][] | null> {
  const known = languageOf(language);
  if (!known || text.length > MAX_HIGHLIGHT_LENGTH) return Promise.resolve(null);
  return colour({ text, language: known }, signal);
}
