// What the tests must know of each agent: where it comes from, how to point it at the model, and its screens and keys.

import aider from "./aider.js";
import claude from "./claude.js";
import codex from "./codex.js";
import gemini from "./gemini.js";
import opencode from "./opencode.js";

export const PRODUCTS = [claude, codex, gemini, opencode, aider];
