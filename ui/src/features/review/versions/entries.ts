import type { TimelineEntry, Version } from "../../../host";
import { showText } from "../../../shared/text";
import { describeOrigins } from "../wording";

/** A version as the list shows it. */
export interface VersionEntry extends Version {
  /** Counted from 1, oldest first. */
  number: number;
  /** Who made it. */
  title: string;
  /** The prompt of that turn. */
  prompt: string | null;
  deleted: boolean;
}

export function toEntries(versions: Version[], timeline: TimelineEntry[]): VersionEntry[] {
  const prompts = new Map(timeline.flatMap((at) => (at.type === "turn" ? [[at.turn.number, at.turn.prompt]] : [])));
  return versions.map((version, index) => {
    const { content, note, origins, at } = version;
    const [only] = origins.length === 1 ? origins : [];
    const prompt = only?.type === "turn" ? prompts.get(only.number)?.trim().split("\n")[0] : undefined;
    const maker = at === null ? "As Belay found it" : describeOrigins(origins).join(", ");
    return {
      ...version,
      number: index + 1,
      title: content !== null && note !== null ? showText(note) : maker,
      prompt: prompt ? showText(prompt) : null,
      deleted: content === null && note === "Deleted",
    };
  });
}

/** Whether Belay knows what the file held, which for a deleted one is nothing. */
export function isKnown({ content, deleted }: VersionEntry): boolean {
  return content !== null || deleted;
}

/** The two sides to show, older first: `shown` with the pinned version, or else with the last known one before it. */
export function pairOf(
  entries: VersionEntry[],
  shown: VersionEntry,
  pinned: VersionEntry | undefined,
): [VersionEntry | undefined, VersionEntry] {
  if (pinned && pinned !== shown) return pinned.number < shown.number ? [pinned, shown] : [shown, pinned];
  return [entries.slice(0, shown.number - 1).findLast(isKnown), shown];
}

export function showTime(time: number): string {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = date.toLocaleDateString("en-GB", { day: "numeric", month: "short", year });
  return `${day}, ${date.toLocaleTimeString("en-GB")}`;
}
