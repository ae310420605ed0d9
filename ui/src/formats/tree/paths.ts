import type { JsonNode } from "./nodes";

/** As jq and JavaScript write it. */
export function stepTo(key: JsonNode["key"]): string {
  if (key === null) return "";
  return typeof key === "string" && /^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** The keys of a JSON Pointer, or of a path such as `.a[0]["b c"]`, `$.a.b` or `a.b`. */
export function parsePath(path: string): string[] {
  if (path.startsWith("/")) {
    return path
      .slice(1)
      .split("/")
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  }
  const steps = path.replace(/^\$(?=[.[]|$)/, "").matchAll(/("(?:[^"\\]|\\.)*")|\['([^']*)'\]|([^.[\]]+)/g);
  return [...steps].map(([, quoted, single, bare]) => (quoted ? unquote(quoted) : (single ?? bare ?? "")));
}

/** The nodes that these keys lead through, as far as they exist. Of a repeated key, the last counts. */
export function follow(roots: JsonNode[], keys: string[]): { nodes: JsonNode[]; missing: string | undefined } {
  const nodes = roots[0]?.key === null ? [roots[0]] : [];
  for (const key of keys) {
    const next = (nodes.at(-1)?.children ?? roots).findLast((node) => String(node.key) === key);
    if (!next) return { nodes, missing: key };
    nodes.push(next);
  }
  return { nodes, missing: undefined };
}

function unquote(quoted: string): string {
  try {
    return JSON.parse(quoted) as string;
  } catch {
    return quoted.slice(1, -1);
  }
}
