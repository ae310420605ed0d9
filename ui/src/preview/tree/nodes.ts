export interface JsonNode {
  /** An object's key or an array's index. Null for the only document. */
  key: string | number | null;
  type: "object" | "array" | "string" | "number" | "literal";
  /** As written, without blanks. */
  json: string;
  children: JsonNode[];
}

const NO_CHILDREN: JsonNode[] = [];

/** Several documents are numbered like the items of an array. */
export function parseDocuments(documents: string[]): JsonNode[] {
  return documents.map((json, index) => parse(json, documents.length > 1 ? index : null));
}

/** A string's or number's own text, or the JSON of anything else. */
export function textOf({ type, json }: JsonNode): string {
  return type === "string" ? unquote(json) : json;
}

/** Takes the engine's strict, compact JSON. `JSON.parse` would round numbers, reorder keys and drop repeated ones. */
function parse(json: string, rootKey: number | null): JsonNode {
  const word = /[^,\]}]+/y;
  let at = 0;

  const quoted = (): string => {
    const start = at++;
    while (at < json.length && json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
    return json.slice(start, ++at);
  };

  const value = (key: JsonNode["key"]): JsonNode => {
    const start = at;
    const first = json[at];
    if (first === '"') return { key, type: "string", json: quoted(), children: NO_CHILDREN };
    if (first !== "{" && first !== "[") {
      word.lastIndex = at;
      at = word.test(json) ? word.lastIndex : json.length;
      const type = first === "t" || first === "f" || first === "n" ? "literal" : "number";
      return { key, type, json: json.slice(start, at), children: NO_CHILDREN };
    }
    const children: JsonNode[] = [];
    at++;
    while (at < json.length && json[at] !== "}" && json[at] !== "]") {
      const childKey = first === "{" ? unquote(quoted()) : children.length;
      if (first === "{") at++;
      children.push(value(childKey));
      if (json[at] === ",") at++;
    }
    return { key, type: first === "{" ? "object" : "array", json: json.slice(start, ++at), children };
  };

  return value(rootKey);
}

function unquote(json: string): string {
  return json.includes("\\") ? (JSON.parse(json) as string) : json.slice(1, -1);
}
