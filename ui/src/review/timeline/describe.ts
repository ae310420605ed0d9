import { Check, GitBranch, History, MessageSquare, Pencil, Undo2, Wrench, type LucideIcon } from "lucide-react";
import { showText, type Change, type Moment } from "../../engine";
import type { Tone } from "../../shared";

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

const OPERATION_ICONS = { accept: Check, revert: Undo2, repair: Wrench, restore: History };

export function describeMoment(moment: Moment): Description {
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
          [moment.reverted, "Reverted", "del"],
          [ended_at !== null && !moment.changed && !moment.expired, "No changes", "dim"],
        ),
        struck: moment.reverted,
      };
    }
    case "outside": {
      const [icon, title] = moment.git ? [GitBranch, "Changed by git"] : [Pencil, "Edits outside any turn"];
      return { icon, title, prompt: "", at: moment.at, marks: marks(), struck: false };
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

/** Whether each word is in the moment's title, whole prompt or marks. A number must be there whole. */
export function matches(moment: Moment, filter: string): boolean {
  const { title, marks } = describeMoment(moment);
  const prompt = moment.type === "turn" ? moment.turn.prompt : null;
  const text = [title, prompt, ...marks.map(({ label }) => label)].join(" ").toLowerCase();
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
