// Published packages, as pairs of releases.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

export const CACHE = path.join(import.meta.dirname, "../../.tools/releases");

export const PAIRS = `
  npm express 4.18.2 4.19.2
  npm axios 1.6.0 1.7.2
  npm eslint 8.56.0 8.57.0
  npm webpack 5.90.0 5.91.0
  npm marked 12.0.0 13.0.0
  npm moment 2.29.4 2.30.1
  npm bootstrap 5.3.2 5.3.3
  npm node-gyp 10.0.1 10.1.0
  npm ajv 8.12.0 8.16.0
  npm mdn-data 2.0.30 2.8.0
  npm i18n-iso-countries 7.7.0 7.11.0
  npm vega-datasets 2.2.0 2.8.1
  npm undici 6.6.0 6.18.0
  npm fastify 4.25.0 4.27.0
  pypi requests 2.31.0 2.32.3
  pypi flask 2.3.3 3.0.3
  pypi rich 13.5.0 13.7.1
  pypi faker 24.0.0 25.0.0
  pypi sphinx 7.2.6 7.3.7
  pypi ansible-lint 6.22.0 24.2.0
  pypi pycountry 23.12.11 24.6.1
  pypi airportsdata 20230905 20240415
  pypi holidays 0.40 0.50
  pypi mkdocs 1.5.3 1.6.0`
  .trim()
  .split("\n")
  .map((line) => line.trim().split(" "));

export const run = (program, args, cwd) =>
  execFileSync(program, args, { cwd, maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "pipe"] });

/** The folder that a release is unpacked in. None of its code is run. */
export function release(registry, name, version) {
  const folder = path.join(CACHE, `${name}-${version}`);
  const unpacked = path.join(folder, "package");
  if (fs.existsSync(unpacked)) return unpacked;
  fs.mkdirSync(folder, { recursive: true });
  if (registry === "npm") {
    run("npm", ["pack", "--silent", "--ignore-scripts", `${name}@${version}`], folder);
    run("tar", ["xzf", fs.readdirSync(folder)[0]], folder);
  } else if (registry === "crate") {
    const manifest = `[package]\nname = "fetch"\n[lib]\npath = "x"\n[workspace]\n[dependencies]\n${name} = "=${version}"`;
    fs.writeFileSync(path.join(folder, "Cargo.toml"), manifest);
    run("cargo", ["vendor", "--respect-source-config", "--versioned-dirs"], folder);
    fs.renameSync(path.join(folder, "vendor", `${name}-${version}`), unpacked);
  } else if (registry === "debian") {
    run("apt-get", ["download", `${name}/${version}`], folder);
    run("dpkg-deb", ["--extract", fs.readdirSync(folder)[0], "package"], folder);
  } else {
    run("python3", ["-m", "pip", "download", "--no-deps", "--only-binary=:all:", `${name}==${version}`], folder);
    run("python3", ["-m", "zipfile", "-e", fs.readdirSync(folder)[0], "package"], folder);
  }
  return unpacked;
}

/** The text files that differ between the two releases of each package: `{name, old, new}`, spread evenly. */
export function changedFiles(mostEach) {
  return PAIRS.flatMap(([registry, name, ...versions]) => {
    const [before, after] = versions.map((version) => release(registry, name, version));
    const changed = fs
      .readdirSync(before, { recursive: true })
      .sort()
      .filter((file) =>
        [before, after].every((root) => fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.isFile()),
      )
      .map((file) => ({
        name: `${name}/${file}`,
        old: fs.readFileSync(path.join(before, file)),
        new: fs.readFileSync(path.join(after, file)),
      }))
      .filter((file) => !file.old.equals(file.new) && !file.old.includes(0));
    return spread(changed, mostEach);
  });
}

export function spread(items, most) {
  const length = Math.min(items.length, most);
  return Array.from({ length }, (_, at) => items[Math.floor((at * items.length) / length)]);
}
