// What a window's and an engine's processes use, from /proc.

import fs from "node:fs";

const read = (pid, file) => fs.readFileSync(`/proc/${pid}/${file}`, "utf8");
const threadsOf = (pid) => fs.readdirSync(`/proc/${pid}/task`);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const field = (text, name) => Number(text.match(new RegExp(`^${name}:\\s+(\\d+)`, "m"))[1]);

/** A process and all below it, but for the shells in terminals and what they run. */
export function familyOf(pid) {
  return read(pid, "comm") === "bash\n" ? [] : [pid, ...childrenOf(pid).flatMap(familyOf)];
}

/** What the driver started. */
export function windowOf(app) {
  return childrenOf(app.window.pid).flatMap(familyOf);
}

export function childrenOf(pid) {
  return threadsOf(pid).flatMap((thread) => read(pid, `task/${thread}/children`).match(/\d+/g)?.map(Number) ?? []);
}

/** Proportional set size, in MB. */
export function memoryOf(pids) {
  return (sum(pids.map((pid) => field(read(pid, "smaps_rollup"), "Pss"))) * 1024) / 1e6;
}

/** Processor time so far, in ms, with that of threads and children that have ended. It moves in steps of 10. */
export function timeOf(pids) {
  return 10 * sum(pids.flatMap((pid) => read(pid, "stat").split(") ").at(-1).split(" ").slice(11, 15).map(Number)));
}

/** Bytes written to files so far, whether or not they have reached the disk. */
export function writtenBy(pids) {
  return sum(pids.map((pid) => field(read(pid, "io"), "write_bytes")));
}
