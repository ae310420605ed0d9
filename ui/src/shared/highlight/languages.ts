import type { LanguageFn } from "highlight.js";

interface Language {
  load: () => Promise<{ default: LanguageFn }>;
  /** Extensions, whole file names and fence labels besides the language's own name, in lower case. */
  names?: string;
  /** Languages that it embeds. */
  embeds?: string[];
}

// Each import is spelled out so that the bundler makes one chunk per grammar.
// prettier-ignore
export const languages: Record<string, Language> = {
  bash: { load: () => import("highlight.js/lib/languages/bash"), names: "sh zsh ksh shell bashrc zshrc profile" },
  c: { load: () => import("highlight.js/lib/languages/c"), names: "h" },
  clojure: { load: () => import("highlight.js/lib/languages/clojure"), names: "clj cljs edn" },
  cmake: { load: () => import("highlight.js/lib/languages/cmake"), names: "cmakelists.txt" },
  cpp: { load: () => import("highlight.js/lib/languages/cpp"), names: "c++ cc cxx hpp hh hxx cu ino" },
  csharp: { load: () => import("highlight.js/lib/languages/csharp"), names: "cs c#" },
  css: { load: () => import("highlight.js/lib/languages/css") },
  dart: { load: () => import("highlight.js/lib/languages/dart") },
  diff: { load: () => import("highlight.js/lib/languages/diff"), names: "patch" },
  dockerfile: { load: () => import("highlight.js/lib/languages/dockerfile"), names: "docker containerfile", embeds: ["bash"] },
  elixir: { load: () => import("highlight.js/lib/languages/elixir"), names: "ex exs" },
  erlang: { load: () => import("highlight.js/lib/languages/erlang"), names: "erl hrl" },
  fortran: { load: () => import("highlight.js/lib/languages/fortran"), names: "f90 f95" },
  fsharp: { load: () => import("highlight.js/lib/languages/fsharp"), names: "fs fsx" },
  go: { load: () => import("highlight.js/lib/languages/go"), names: "golang" },
  graphql: { load: () => import("highlight.js/lib/languages/graphql"), names: "gql" },
  groovy: { load: () => import("highlight.js/lib/languages/groovy"), names: "gradle jenkinsfile" },
  haskell: { load: () => import("highlight.js/lib/languages/haskell"), names: "hs" },
  ini: { load: () => import("highlight.js/lib/languages/ini"), names: "toml cfg env editorconfig service cargo.lock" },
  java: { load: () => import("highlight.js/lib/languages/java") },
  javascript: { load: () => import("highlight.js/lib/languages/javascript"), names: "js jsx mjs cjs", embeds: ["xml"] },
  json: { load: () => import("highlight.js/lib/languages/json"), names: "jsonc json5 jsonl ndjson geojson ipynb" },
  julia: { load: () => import("highlight.js/lib/languages/julia"), names: "jl" },
  kotlin: { load: () => import("highlight.js/lib/languages/kotlin"), names: "kt kts" },
  latex: { load: () => import("highlight.js/lib/languages/latex"), names: "tex sty" },
  less: { load: () => import("highlight.js/lib/languages/less") },
  lisp: { load: () => import("highlight.js/lib/languages/lisp"), names: "el" },
  lua: { load: () => import("highlight.js/lib/languages/lua") },
  makefile: { load: () => import("highlight.js/lib/languages/makefile"), names: "make mk gnumakefile" },
  markdown: { load: () => import("highlight.js/lib/languages/markdown"), names: "md mdx", embeds: ["xml"] },
  nix: { load: () => import("highlight.js/lib/languages/nix") },
  objectivec: { load: () => import("highlight.js/lib/languages/objectivec"), names: "objc m mm" },
  ocaml: { load: () => import("highlight.js/lib/languages/ocaml"), names: "ml mli" },
  perl: { load: () => import("highlight.js/lib/languages/perl"), names: "pl pm" },
  php: { load: () => import("highlight.js/lib/languages/php") },
  powershell: { load: () => import("highlight.js/lib/languages/powershell"), names: "ps1 pwsh" },
  properties: { load: () => import("highlight.js/lib/languages/properties") },
  protobuf: { load: () => import("highlight.js/lib/languages/protobuf"), names: "proto" },
  python: { load: () => import("highlight.js/lib/languages/python"), names: "py pyi bzl" },
  r: { load: () => import("highlight.js/lib/languages/r") },
  ruby: { load: () => import("highlight.js/lib/languages/ruby"), names: "rb gemspec gemfile rakefile" },
  rust: { load: () => import("highlight.js/lib/languages/rust"), names: "rs" },
  scala: { load: () => import("highlight.js/lib/languages/scala"), names: "sbt" },
  scss: { load: () => import("highlight.js/lib/languages/scss") },
  sql: { load: () => import("highlight.js/lib/languages/sql") },
  swift: { load: () => import("highlight.js/lib/languages/swift") },
  typescript: { load: () => import("highlight.js/lib/languages/typescript"), names: "ts tsx mts cts", embeds: ["xml"] },
  xml: { load: () => import("highlight.js/lib/languages/xml"), names: "html htm xhtml svg xsd xsl plist csproj vue svelte", embeds: ["css", "javascript"] },
  yaml: { load: () => import("highlight.js/lib/languages/yaml"), names: "yml" },
};

const byName = new Map(
  Object.entries(languages).flatMap(([language, { names }]) =>
    [language, ...(names?.split(" ") ?? [])].map((name) => [name, language] as const),
  ),
);

/** The language of a path or of a fence's label. */
export function languageOf(pathOrLabel: string): string | undefined {
  const name = pathOrLabel.slice(pathOrLabel.lastIndexOf("/") + 1).toLowerCase();
  return byName.get(name) ?? byName.get(name.slice(name.lastIndexOf(".") + 1));
}
