import type { ElementContent, RootContent } from "hast";
import { createLowlight } from "lowlight";
import { languages } from "./languages";

export type TokenKind = "keyword" | "name" | "type" | "string" | "number" | "comment" | "added" | "removed";

export interface Token {
  text: string;
  kind: TokenKind | null;
}

/** Longer lines are data or minified code, on which grammars can take minutes. They stay plain. */
const MAX_LINE_LENGTH = 2_000;

const scopes: [TokenKind | null, string][] = [
  ["keyword", "keyword doctag name selector-tag template-tag bullet language_"],
  ["name", "title section attr attribute selector-id selector-class selector-pseudo link"],
  ["type", "type built_in class_ meta variable template-variable symbol"],
  ["string", "string regexp"],
  ["number", "number literal"],
  ["comment", "comment quote"],
  ["added", "addition"],
  ["removed", "deletion"],
  [null, "subst"],
];
const kinds = new Map(scopes.flatMap(([kind, names]) => names.split(" ").map((name) => [name, kind] as const)));

const lowlight = createLowlight();

/** One list of tokens for each piece of `text.split("\n")`, which they spell exactly. */
export async function tokenize(text: string, language: string): Promise<Token[][]> {
  await Promise.all([language, ...(languages[language]?.embeds ?? [])].map(register));
  const source = text.split("\n");
  const tree = lowlight.highlight(
    language,
    source.map((line) => (line.length > MAX_LINE_LENGTH ? "" : line)).join("\n"),
    { prefix: "" },
  );

  const lines: Token[][] = [[]];
  collect(tree.children, null, lines);
  return source.map((line, index) =>
    line.length > MAX_LINE_LENGTH ? [{ text: line, kind: null }] : (lines[index] ?? []),
  );
}

async function register(language: string): Promise<void> {
  const grammar = await languages[language]?.load();
  if (grammar && !lowlight.listLanguages().includes(language)) {
    lowlight.register(language, grammar.default);
  }
}

function collect(nodes: (RootContent | ElementContent)[], kind: TokenKind | null, lines: Token[][]): void {
  for (const node of nodes) {
    if (node.type === "element") {
      const classes = node.properties.className;
      const scope = Array.isArray(classes) ? classes.map(String).findLast((name) => kinds.has(name)) : undefined;
      collect(node.children, scope ? (kinds.get(scope) ?? null) : kind, lines);
    } else if (node.type === "text") {
      node.value.split("\n").forEach((text, index) => {
        if (index > 0) lines.push([]);
        if (text) lines.at(-1)?.push({ text, kind });
      });
    }
  }
}
