import { showPath, type Origin, type OsText, type WarningCode } from "../engine";
import { count } from "../shared";

export function describeOrigin(origin: Origin): string {
  if (origin.type === "turn") return `Turn ${origin.number}`;
  return {
    earlier: "Earlier session",
    other: "Another session",
    outside: "Outside any turn",
    git: "By git",
    operation: "By Belay",
  }[origin.type];
}

/** A short name for each origin. Turns share one, since a change can come from thirty. */
export function describeOrigins(origins: Origin[]): string[] {
  const turns = origins.flatMap((origin) => (origin.type === "turn" ? [origin.number] : [])).sort((a, b) => a - b);
  if (turns.length < 2) return origins.map(describeOrigin);
  const merged = turns.length > 3 ? `${turns.length} turns, last ${turns.at(-1)}` : `Turns ${turns.join(", ")}`;
  return [merged, ...origins.filter(({ type }) => type !== "turn").map(describeOrigin)];
}

export const WARNING_LABELS: Record<WarningCode, string> = {
  "line-endings": "Line endings changed",
  bom: "BOM changed",
  "final-newline": "Final newline",
  mode: "Mode changed",
  "too-large": "Too large",
  uncaptured: "Not protected",
  overwrote: "Overwrote your edit",
};

export function describeLeft(paths: OsText[]): string {
  const [only] = paths;
  if (paths.length === 1 && only !== undefined) return `${showPath(only)} still has changes.`;
  return `${count(paths.length, "file")} still have changes.`;
}

/** The engine's hints also serve the command line. Here, buttons stand for its flags. */
export function withoutFlags(hint: string): string {
  return hint
    .split(/(?<=\.)\s+/)
    .filter((sentence) => !/--[a-z]|`belay /.test(sentence))
    .join(" ");
}
