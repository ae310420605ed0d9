import type { Change, FileDiff, GitEvent, Origin, OsText, Warning, WarningCode } from "../../host";
import { count } from "../../shared";
import { showPath, showText } from "../../shared/text";
import type { OperationResult } from "./state/runOperation";

export const NOT_READ = "The file is not on screen yet.";

function describeOrigin(origin: Origin): string {
  if (origin.type === "turn") return `Turn ${origin.number}`;
  return {
    earlier: "Earlier session",
    other: "Another session",
    outside: "Outside any turn",
    git: "By git",
    operation: "By Belay",
    edit: "Your edit",
  }[origin.type];
}

export function isOutsideSession({ type }: Origin): boolean {
  return type === "other" || type === "outside" || type === "git";
}

/** A short name for each origin. Turns share one, which stands for the last, since a change can come from thirty. */
export function labelOrigins(origins: Origin[]): { label: string; origin: Origin }[] {
  const turns = origins.flatMap((origin) => (origin.type === "turn" ? [origin.number] : [])).sort((a, b) => a - b);
  const last = turns.at(-1);
  const named = origins.map((origin) => ({ label: describeOrigin(origin), origin }));
  if (turns.length < 2 || last === undefined) return named;
  const label = turns.length > 3 ? `${turns.length} turns, last ${last}` : `Turns ${turns.join(", ")}`;
  return [{ label, origin: { type: "turn", number: last } }, ...named.filter(({ origin }) => origin.type !== "turn")];
}

export function describeOrigins(origins: Origin[]): string[] {
  return labelOrigins(origins).map(({ label }) => label);
}

const WARNING_LABELS: Record<WarningCode, string> = {
  "line-endings": "Line endings changed",
  bom: "BOM changed",
  "final-newline": "Final newline",
  mode: "Permissions changed",
  "too-large": "Too large",
  uncaptured: "Not protected",
  overwrote: "Overwrote your edit",
  "last-copy": "May be the last copy",
  repository: "Git repository",
  encoding: "Encoding changed",
  invalid: "No longer parses",
  shrunk: "Much shorter",
  elided: "Code left out",
  secret: "Adds a secret",
  "leading-zeros": "Leading zeros lost",
  "rounded-ids": "Ids rounded",
  "swapped-dates": "Dates swapped",
  "emptied-cells": "Cells emptied",
  "dropped-rows": "Rows dropped",
  "formula-replaced": "Formula replaced",
  "sheet-removed": "Sheet removed",
  "outputs-dropped": "Outputs dropped",
  "outputs-stale": "Outputs out of date",
};

export function labelOf({ code }: Warning, { path }: Change): string {
  if (code !== "repository" || path.endsWith(".git/")) return WARNING_LABELS[code];
  return path.includes(".git/hooks/") ? "Git runs this" : "Git’s settings";
}

const REPAIRABLE: WarningCode[] = [
  "line-endings",
  "bom",
  "encoding",
  "final-newline",
  "mode",
  "leading-zeros",
  "rounded-ids",
];

export function isRepairable({ code }: Warning): boolean {
  return REPAIRABLE.includes(code);
}

export function describeEvent({ summary, repository }: GitEvent): string {
  return showText(summary) + (repository === "" ? "" : ` (in ${showPath(repository)})`);
}

export function describeLeft(paths: OsText[]): string {
  return say(paths, "still has changes", "still have changes");
}

/** What an operation on the past did not reach, by the reader's choice or for want of a copy. */
export function describeNotRestored({ outcome: { left, notes }, options, skipped }: OperationResult): string {
  const givenUp = new Set(skipped);
  const isChosen = (path: OsText): boolean => givenUp.has(path) || Boolean(options.choices?.some(({ take }) => !take));
  const lost = left.filter((path) => !isChosen(path));
  const kept = say(left.filter(isChosen), "was left as it is", "were left as they are");
  // The notes say why.
  return `${kept} ${notes.length > 0 ? say(lost, "was not taken back", "were not taken back") : say(lost, "cannot be restored")}`;
}

export function whyNotRestorable({ path, warnings }: Change, diff: FileDiff | null): string {
  const warning = warnings.find(({ code }) => ["uncaptured", "too-large", "repository"].includes(code));
  const why = diff?.old.type === "uncaptured" ? `${diff.old.reason}, so Belay has no copy of it.` : warning?.message;
  return `${showPath(path)} cannot be restored. ${why ?? "Belay has no copy of it."} Accept takes it off the list.`;
}

function say(paths: OsText[], one: string, many: string = one): string {
  const [first] = paths;
  if (first === undefined) return "";
  return paths.length === 1 ? `${showPath(first)} ${one}.` : `${count(paths.length, "file")} ${many}.`;
}

/** The engine's hints also serve the command line. Here, buttons stand for its flags. */
export function withoutFlags(hint: string): string {
  return hint
    .split(/(?<=\.)\s+/)
    .filter((sentence) => !/--[a-z]|`belay /.test(sentence))
    .join(" ");
}
