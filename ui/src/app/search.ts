import type { Command } from "../shared";

const ORDER = ["Sessions", "Review", "Terminal", "This session", "Window", "Belay", "Completed sessions"];

/** The commands that hold every word of the query, best first. With no query, all of them by group. */
export function search(commands: Command[], query: string): Command[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const phrase = words.join(" ");
  function rank({ title }: Command): number {
    const text = title.toLowerCase();
    if (text.startsWith(phrase)) return 0;
    return words.every((word) => text.includes(word)) ? 1 : 2;
  }
  return commands
    .filter(({ title, detail, group }) => {
      const text = [title, detail, group].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .sort((a, b) => rank(a) - rank(b) || place(a) - place(b) || (a.group ?? "").localeCompare(b.group ?? ""));
}

/** A group that is not in the list goes with the review's. */
function place({ group = "" }: Command): number {
  return ORDER.includes(group) ? ORDER.indexOf(group) : ORDER.indexOf("Review");
}
