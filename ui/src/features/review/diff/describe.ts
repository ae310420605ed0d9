import type { Change, FileDiff, Hunk, Side } from "../../../host";
import { count, formatBytes } from "../../../shared";
import { capitalise, showPath } from "../../../shared/text";
import type { Sides } from "./lines";

export type Subject =
  | "added"
  | "deleted"
  | "renamed"
  | "mode"
  | "binary"
  | "large"
  | "link"
  | "folder"
  | "repository"
  | "uncaptured"
  | "text";

export interface Description {
  subject: Subject;
  title: string;
  detail: string;
}

/** Puts into words a change that lines do not show, or not all of. */
export function describeChange(diff: FileDiff, hunk: Hunk, sides: Sides, listed: Change | undefined): Description {
  const { old, new: now } = diff;
  const [before, after] = [describeSide(old, sides.old.length), describeSide(now, sides.new.length)];
  if (hunk.kind === "mode") {
    const warnings = listed?.warnings.filter(({ code }) => code === "mode") ?? [];
    return describeMode(
      modeOf(old),
      modeOf(now),
      warnings.map(({ message }) => message),
    );
  }
  if (hunk.kind === "rename") {
    const title = diff.path.endsWith("/") ? "Folder renamed, with everything in it" : "Renamed";
    return { subject: "renamed", title, detail: `${showPath(listed?.old_path ?? "")} → ${showPath(diff.path)}` };
  }
  if (listed && `/${diff.path}`.endsWith("/.git/")) return describeRepository(listed);
  if (old.type === "uncaptured") {
    const title = now.type === "absent" ? "Deleted, and cannot be restored" : "Changed, and cannot be restored";
    return { subject: "uncaptured", title, detail: `${old.reason}, so Belay has no copy of it.` };
  }
  if (now.type === "uncaptured") {
    const title =
      old.type === "absent" ? "New file that Belay has not saved" : "Changed into something Belay has not saved";
    return { subject: "uncaptured", title, detail: `${now.reason}.` };
  }

  const executable = (modeOf(now) & 0o100) !== 0 ? ", executable" : "";
  if (old.type === "absent") {
    return {
      subject: now.type === "text" ? "added" : subjectOf(now),
      title: `New ${nounOf(now)}`,
      detail: after + executable,
    };
  }
  if (now.type === "absent") return { subject: "deleted", title: `Deleted ${nounOf(old)}`, detail: before };
  if (old.type !== now.type && [old.type, now.type].includes("folder")) {
    const title = old.type === "folder" ? `Folder replaced by a ${nounOf(now)}` : "File replaced by a folder";
    return { subject: "folder", title, detail: "A decision here also covers everything in that folder." };
  }
  const subject = subjectOf(now.type === "text" ? old : now);
  const title = old.type === now.type ? `${nounOf(now)} changed` : `${nounOf(old)} replaced by a ${nounOf(now)}`;
  const detail =
    old.type === "link" && now.type === "link"
      ? `${showPath(old.target)} → ${showPath(now.target)}`
      : `${before} → ${after}`;
  return { subject, title: capitalise(title), detail };
}

export function nounOf({ type }: Side): string {
  const nouns: Partial<Record<Side["type"], string>> = {
    binary: "binary file",
    large: "large file",
    link: "symbolic link",
    folder: "folder",
  };
  return nouns[type] ?? "file";
}

export function describeSide(side: Side, lines: number): string {
  switch (side.type) {
    case "text":
      return lines === 0 ? "Empty" : count(lines, "line");
    case "binary":
      return formatBytes(side.size);
    case "large":
      return `${formatBytes(side.size)} of text`;
    case "link":
      return `Points to ${showPath(side.target)}`;
    case "folder":
      return "Holds no files";
    case "uncaptured":
      return side.reason;
    case "absent":
      return "Nothing";
  }
}

function describeRepository({ kind, restorable }: Change): Description {
  if (kind === "added") {
    return { subject: "repository", title: "New repository", detail: "Reverting removes it, with its commits." };
  }
  const title = kind === "deleted" ? "Repository deleted" : "Repository damaged";
  return restorable
    ? { subject: "repository", title, detail: "Reverting brings it back, with its commits, branches and staging." }
    : { subject: "repository", title: `${title}, and cannot be restored`, detail: "Belay has no whole copy of it." };
}

/** Only the engine's `warnings` know of folders, owners and attributes. */
function describeMode(before: number, after: number, warnings: string[]): Description {
  if (before === after) return { subject: "mode", title: "Permissions changed", detail: warnings.join(" ") };
  const toggled = ((before ^ after) & 0o100) !== 0 && ((before ^ after) & ~0o111) === 0;
  const title = toggled ? (after & 0o100 ? "Made executable" : "No longer executable") : "Permissions changed";
  const more = warnings.filter((warning) => /owner|attribute/.test(warning));
  return { subject: "mode", title, detail: [`${showMode(before)} → ${showMode(after)}`, ...more].join(" · ") };
}

function showMode(mode: number): string {
  const letters = "rwxrwxrwx".replace(/./g, (letter, at: number) => (mode & (0o400 >> at) ? letter : "-"));
  return `${letters} (${(mode & 0o7777).toString(8)})`;
}

function modeOf(side: Side): number {
  return "mode" in side ? side.mode : 0;
}

function subjectOf({ type }: Side): Subject {
  return type === "absent" ? "deleted" : type;
}
