import type { Launch } from "../../host";

/** Values of the "Run" choice that are not an agent's name, which cannot hold a space. */
export const COMMAND = "a command";
export const SHELL = "a shell";

/** `line` is the command, or an agent's extra arguments. */
export function launchFor(program: string, line: string, task: string): Launch {
  if (program === SHELL) return { type: "shell" };
  if (program === COMMAND) return { type: "command_line", line: line.trim() };
  return { type: "agent", name: program, prompt: task.trim() || null, arguments: line.trim() || undefined };
}

const TITLE_LENGTH = 80;

/** The task's first line, cut at a word if it is long. */
export function titleFor(task: string): string | null {
  const characters = [...(task.trim().split("\n")[0] ?? "").trim().replace(/\s+/g, " ")];
  if (characters.length <= TITLE_LENGTH) return characters.join("") || null;
  return `${characters.slice(0, TITLE_LENGTH).join("").replace(/ \S*$/, "")}…`;
}
