import { execFileSync } from "node:child_process";
import fs from "node:fs";

export const TREE = process.env.BELAY_BENCH_TREE || "/usr/share/go-1.19";

/** Copies the tree to a new folder, and leaves nothing for the disk to write while something is timed. */
export function copyTree(folder) {
  fs.cpSync(fs.realpathSync(TREE), folder, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
  execFileSync("sync");
  return folder;
}
