import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import path from "node:path";
import typescript from "typescript-eslint";

const SOURCE = path.join(import.meta.dirname, "ui/src");
/** What each layer of the window may import, besides itself. */
const LAYERS = {
  host: [],
  shared: [],
  data: ["host", "shared"],
  formats: ["host", "shared", "data"],
  features: ["host", "shared", "data", "formats"],
  app: ["host", "shared", "data", "formats", "features"],
};

/** Why one path may not import another, if it may not. Both are lists of names below `ui/src`. */
function objection([layer, folder], [toLayer, toFolder]) {
  if (layer === "main.tsx" || toLayer === "..") return;
  if (!LAYERS[layer]) return `Put this file in one of: ${Object.keys(LAYERS).join(", ")}.`;
  if (toLayer !== layer && !LAYERS[layer].includes(toLayer)) return `\`${layer}\` may not import \`${toLayer}\`.`;
  if (layer === "features" && toLayer === layer && toFolder !== folder)
    return "One feature may not import another. Take a prop or a slot, and fill it in `app`.";
  if (layer !== "formats" && toLayer === "formats" && toFolder) return "Import `formats` itself, not a file in it.";
}

const layers = {
  create(context) {
    const parts = (file) => path.relative(SOURCE, file).split(path.sep);
    function check({ source }) {
      if (!source?.value?.startsWith(".")) return;
      const target = path.resolve(path.dirname(context.filename), source.value);
      const message = objection(parts(context.filename), parts(target));
      if (message) context.report({ node: source, message });
    }
    return { "ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration": check };
  },
};

export default defineConfig(
  globalIgnores([".tools", "target", "ui/dist", "src-tauri", "assets", "ui/src/host/protocol.ts"]),
  js.configs.recommended,
  {
    files: ["**/*.{js,mjs}"],
    // Window tests pass functions to the page, so both sets of globals occur.
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  {
    files: ["ui/**/*.{ts,tsx}"],
    extends: [typescript.configs.strict],
    plugins: { "react-hooks": reactHooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      eqeqeq: "error",
    },
  },
  {
    files: ["ui/src/**/*.{ts,tsx}"],
    plugins: { belay: { rules: { layers } } },
    rules: { "belay/layers": "error" },
  },
);
