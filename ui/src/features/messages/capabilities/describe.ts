import { BookOpen, Bot, MessageSquare, ScrollText, Undo2, Wrench, type LucideIcon } from "lucide-react";
import type { ContextPart } from "../../../host";
import { count } from "../../../shared";
import { showLines } from "../../../shared/text";

const ICONS: Record<string, LucideIcon> = {
  skill: BookOpen,
  tool: Wrench,
  agent: Bot,
  summary: ScrollText,
  comments: MessageSquare,
  reverts: Undo2,
};

export const NO_RECALL = "Text that has gone to an outside agent cannot be recalled.";

export function iconOf(id: string): LucideIcon {
  return ICONS[id.split(":")[0] ?? ""] ?? BookOpen;
}

/** Comments and reverts have chips and a dialog of their own. */
export function isFromReview(id: string): boolean {
  return !id.includes(":");
}

/** What the agent has, or loads for itself, is not Belay's to hold back. */
export function isOptional({ id, status }: ContextPart): boolean {
  return !isFromReview(id) && status !== "known";
}

export function tokens(amount: number): string {
  return `≈ ${count(amount, "token")}`;
}

/** A skill's author can hide words from its reader, and not from the model. */
export function showExactly(text: string): string {
  const tag = (character: string): string => `‹U+${character.codePointAt(0)?.toString(16).toUpperCase()}›`;
  return showLines(text).replace(/[\u{e0000}-\u{e007f}]/gu, tag);
}
