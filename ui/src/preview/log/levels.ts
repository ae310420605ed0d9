import type { LogLevel, LogLine } from "../../engine";

export type Group = LogLevel | "other";

export const GROUPS: Group[] = ["error", "warn", "info", "debug", "trace", "other"];

const CONTINUES = /^(\s|Caused by)/;

/** Each line's level. The indented lines of a stack trace go with the line above them. */
export function groupLines(lines: LogLine[]): Group[] {
  let above: Group = "other";
  return lines.map(({ text, level }) => (above = level ?? (CONTINUES.test(text) ? above : "other")));
}

/** How many entries each group has. Lines that only continue one do not count. */
export function countGroups(lines: LogLine[], groups: Group[]): Map<Group, number> {
  const counts = new Map<Group, number>();
  groups.forEach((group, index) => {
    if (group === "other" || lines[index]?.level) counts.set(group, (counts.get(group) ?? 0) + 1);
  });
  return counts;
}
