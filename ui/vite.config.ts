import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

// WebKit keeps a script's text, at twice the size if it has a single wide character.
const output = { charset: "ascii" } as const;

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy allows no fonts or scripts from data: addresses.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    rolldownOptions: { output },
  },
  // Lets the highlighter's worker load its grammars one by one.
  worker: { format: "es", rolldownOptions: { output } },
  test: {
    environment: "jsdom",
    setupFiles: "./test-setup.ts",
    testTimeout: 30_000,
  },
});
