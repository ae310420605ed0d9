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

const OPERATION_ICONS = { accept: Check, revert: Undo2, repair: Wrench, restore: History, mine: UserRound };

export function describeEntry(moment: TimelineEntry): Description {
  const marks = (...all: [boolean, string, Tone][]): Description["marks"] =>
    [...all, [moment.expired, "Expired", "dim"] as const].flatMap(([on, label, tone]) => (on ? [{ label, tone }] : []));
  switch (moment.type) {
    case "turn": {
      const { number, prompt, started_at, ended_at } = moment.turn;
      return {
        icon: MessageSquare,
        title: `Turn ${number}`,
        prompt: showText((prompt ?? "").slice(0, 1000).replace(/\s+/g, " ").trim()),
        at: started_at,
        marks: marks(
          [ended_at === null, "In progress", "info"],
          [!moment.reverted && moment.git.some(({ is_loss }) => is_loss), "Lost work in git", "del"],
          [moment.reverted, "Reverted", "del"],
          [moment.partly_reverted, "Partly reverted", "accent"],
          [ended_at !== null && !moment.changed && !moment.expired, "No changes", "dim"],
        ),
        struck: moment.reverted,
      };
    }
    case "outside": {
      const plain = moment.events.length > 0 ? "Outside any turn" : "Edits outside any turn";
      const icon = moment.git || moment.events.length > 0 ? GitBranch : Pencil;
      return {
        icon,
        title: moment.git ? "Changed by git" : plain,
        prompt: "",
        at: moment.at,
        marks: marks(),
        struck: false,
      };
    }
    case "operation":
      return {
        icon: OPERATION_ICONS[moment.kind],
        title: showText(moment.summary),
        prompt: "",
        at: moment.at,
        marks: marks([moment.undone, "Undone", "dim"], [moment.automatic, "Automatic", "dim"]),
        struck: moment.undone,
      };
  }
}

/** What happened in git during it. */
export function eventsOf(moment: TimelineEntry): GitEvent[] {
  return moment.type === "turn" ? moment.git : moment.type === "outside" ? moment.events : [];
}

/** Whether each word is in the moment's title, whole prompt, marks or git events. A number must be there whole. */
export function matches(moment: TimelineEntry, filter: string): boolean {
  const { title, marks } = describeEntry(moment);
  const prompt = moment.type === "turn" ? moment.turn.prompt : null;
  const events = eventsOf(moment).map(({ summary }) => summary);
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
