import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy allows no fonts or scripts from data: addresses.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
  },
  // Lets the highlighter's worker load its grammars one by one.
  worker: { format: "es" },
  test: {
    environment: "jsdom",
    setupFiles: "./test-setup.ts",
    testTimeout: 30_000,
  },
});
