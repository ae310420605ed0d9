import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores([".tools", "target", "ui/dist", "src-tauri", "assets", "ui/src/engine/protocol.ts"]),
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
);
