const BACKSLASH = 92;
const QUOTE = 34;
const COMMA = 44;

/**
 * A value in the engine's strict, compact JSON. `JSON.parse` would round numbers, reorder keys and drop repeated ones.
 * What is inside is read only when it is asked for, so a large file opens at once.
 */
export class JsonNode {
  private entries: JsonNode[] | undefined;

  constructor(
    /** An object's key or an array's index. Null for the only document. */
    readonly key: string | number | null,
    readonly json: string,
  ) {}

  get type(): "object" | "array" | "string" | "number" | "literal" {
    const first = this.json.charAt(0);
    if (first === "{") return "object";
    if (first === "[") return "array";
    return first === '"' ? "string" : "tfn".includes(first) ? "literal" : "number";
  }

  get isBranch(): boolean {
    return this.json.length > 2 && (this.type === "object" || this.type === "array");
  }

  /** A string's own text, or the JSON of anything else. */
  get text(): string {
    return this.type === "string" ? unquote(this.json) : this.json;
  }

  get children(): JsonNode[] {
    return this.isBranch ? (this.entries ??= split(this.json)) : [];
  }
}

/** Several documents are numbered like the items of an array. */
export function parseDocuments(documents: string[]): JsonNode[] {
  return documents.map((json, index) => new JsonNode(documents.length > 1 ? index : null, json));
}

function split(json: string): JsonNode[] {
  const entries: JsonNode[] = [];
  const isObject = json.startsWith("{");
  for (let at = 1; at < json.length - 1;) {
    const start = isObject ? stringEnd(json, at) + 1 : at;
    const end = valueEnd(json, start);
    entries.push(new JsonNode(isObject ? unquote(json.slice(at, start - 1)) : entries.length, json.slice(start, end)));
    at = end + 1;
  }
  return entries;
}

function valueEnd(json: string, at: number): number {
  for (let depth = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    // Square and curly brackets differ in one bit.
    const bracket = code | 32;
    if (code === QUOTE) at = stringEnd(json, at) - 1;
    else if (bracket === 123) depth++;
    else if (bracket === 125 ? depth-- === 0 : code === COMMA && depth === 0) break;
  }
  return at;
}

function stringEnd(json: string, at: number): number {
  at++;
  while (at < json.length && json.charCodeAt(at) !== QUOTE) at += json.charCodeAt(at) === BACKSLASH ? 2 : 1;
  return at + 1;
}

function unquote(json: string): string {
  return json.includes("\\") ? (JSON.parse(json) as string) : json.slice(1, -1);
}
