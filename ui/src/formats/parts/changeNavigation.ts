import { createContext } from "react";
import { formatNumber, toast } from "../../shared";

/** True for a view that K has led into, which starts at its last change. */
export const FromEndContext = createContext(false);

/** For a key that found its change off screen, and scrolls there instead of deciding it. */
export function sayOutOfSight(): void {
  toast("That change was out of sight, so nothing was decided. Have a look, and press again.");
}

export function sayDecided(): void {
  toast("That change is being decided already.");
}

export function sayLinesDecide(): void {
  toast("Only the lines differ, so here they are. Have a look, and press again.");
}

/** Such as "2 changed, 1 removed". */
export function tally({ modified, added, deleted }: Record<"modified" | "added" | "deleted", number>): string {
  const parts = Object.entries({ changed: modified, added, removed: deleted }).filter(([, amount]) => amount > 0);
  return parts.map(([what, amount]) => `${formatNumber(amount)} ${what}`).join(", ");
}
