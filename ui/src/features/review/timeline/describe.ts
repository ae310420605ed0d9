import {
  Check,
  GitBranch,
  History,
  MessageSquare,
  Pencil,
  Undo2,
  UserRound,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import type { Change, GitEvent, TimelineEntry } from "../../../host";
import type { Tone } from "../../../shared";
import { showText } from "../../../shared/text";

export interface Description {
  icon: LucideIcon;
  /** Such as "Turn 3". */
  title: string;
  /** The start of a turn's prompt, on one line. */
  prompt: string;
  at: number;
  marks: { label: string; tone: Tone }[];
  /** It has been taken back. */
  struck: boolean;
}

const OPERATION_ICONS = {
  accept: Check,
  revert: Undo2,
  repair: Wrench,
  restore: History,
  mine: UserRound,
  edit: Pencil,
};

export function describeEntry(entry: TimelineEntry): Description {
  const marks = (...all: [boolean, string, Tone][]): Description["marks"] =>
    [...all, [entry.expired, "Expired", "dim"] as const].flatMap(([on, label, tone]) => (on ? [{ label, tone }] : []));
  switch (entry.type) {
    case "turn": {
      const { number, prompt, started_at, ended_at } = entry.turn;
      return {
        icon: MessageSquare,
        title: `Turn ${number}`,
        prompt: showText((prompt ?? "").slice(0, 1000).replace(/\s+/g, " ").trim()),
        at: started_at,
        marks: marks(
          [ended_at === null, "In progress", "info"],
          [!entry.reverted && entry.git.some(({ is_loss }) => is_loss), "Lost work in git", "del"],
          [entry.reverted, "Reverted", "del"],
          [entry.partly_reverted, "Partly reverted", "accent"],
          [ended_at !== null && !entry.changed && !entry.expired, "No changes", "dim"],
        ),
        struck: entry.reverted,
      };
    }
    case "outside": {
      const plain = entry.events.length > 0 ? "Outside any turn" : "Edits outside any turn";
      const icon = entry.git || entry.events.length > 0 ? GitBranch : Pencil;
      return {
        icon,
        title: entry.git ? "Changed by git" : plain,
        prompt: "",
        at: entry.at,
        marks: marks(),
        struck: false,
      };
    }
    case "operation":
      return {
        icon: OPERATION_ICONS[entry.kind],
        title: showText(entry.summary),
        prompt: "",
        at: entry.at,
        marks: marks([entry.undone, "Undone", "dim"], [entry.automatic, "Automatic", "dim"]),
        struck: entry.undone,
      };
  }
}

/** What happened in git during it. */
export function eventsOf(entry: TimelineEntry): GitEvent[] {
  return entry.type === "turn" ? entry.git : entry.type === "outside" ? entry.events : [];
}

/** Whether each word is in the entry's title, whole prompt, marks or git events. A number must be there whole. */
export function matches(entry: TimelineEntry, filter: string): boolean {
  const { title, marks } = describeEntry(entry);
  const prompt = entry.type === "turn" ? entry.turn.prompt : null;
  const events = eventsOf(entry).map(({ summary }) => summary);
  const text = [title, prompt, ...events, ...marks.map(({ label }) => label)].join(" ").toLowerCase();
  const holds = (word: string): boolean =>
    /^\d+$/.test(word) ? text.split(/\D+/).includes(word) : text.includes(word);
  return filter.toLowerCase().split(/\s+/).every(holds);
}

/** How many files each turn still has changes in. */
export function filesByTurn(changes: Change[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const origin of changes.flatMap(({ origins }) => origins)) {
    if (origin.type === "turn") counts.set(origin.number, (counts.get(origin.number) ?? 0) + 1);
  }
  return counts;
}
