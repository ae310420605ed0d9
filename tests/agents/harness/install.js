// Private copies of the agents, one folder for each version.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const COPIES = path.join(import.meta.dirname, "../../../.tools/agents");

const folderOf = ({ name, version }) => path.join(COPIES, `${name}-${version}`);

export const programOf = (product) => path.join(folderOf(product), product.program);

export function install(product) {
  const folder = folderOf(product);
  const mark = path.join(folder, "installed");
  if (fs.existsSync(mark)) return;

  console.log(`Installing ${product.name} ${product.version} in ${folder}`);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });
  if (product.npm) {
    const quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--loglevel=error"];
    run("npm", "install", "--prefix", folder, ...quietly, `${product.npm}@${product.version}`);
  } else {
    run("python3", "-m", "venv", folder);
    run(path.join(folder, "bin/pip"), "install", "--quiet", `${product.pypi}==${product.version}`);
  }
  fs.writeFileSync(mark, "");
}
