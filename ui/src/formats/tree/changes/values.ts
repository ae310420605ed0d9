import type { TreeRow, TreeValue } from "../../../host";

/** Of two strings that begin alike, this much is kept ahead of where they part. */
const CONTEXT = 8;
const MAX_QUOTED = 400;

/** A scalar on one line, from `skipped` characters in. */
export function spell({ kind, text, size }: TreeValue, skipped = 0): string {
  if (kind === "object") return size === 0 ? "{}" : "{…}";
  if (kind === "array") return size === 0 ? "[]" : "[…]";
  return kind === "string" ? JSON.stringify(skipped > 0 ? `…${text.slice(skipped)}` : text) : text;
}

/** How much of a changed string's start would only push the change out of sight. */
export function sharedStart({ old, new: now }: TreeRow): number {
  if (old?.kind !== "string" || now?.kind !== "string") return 0;
  let length = 0;
  while (length < old.text.length && old.text[length] === now.text[length]) length++;
  const start = length - CONTEXT;
  const splitsPair = /[\udc00-\udfff]/.test(old.text.charAt(start));
  return start > CONTEXT / 2 ? start - Number(splitsPair) : 0;
}

/** What a comment shows of its row. */
export function quote({ key, old, new: now }: TreeRow): string {
  const values = [old, now].flatMap((value) => (value ? [spell(value).slice(0, MAX_QUOTED)] : []));
  return `${typeof key === "string" ? `${key}: ` : ""}${values.join(" → ")}${now ? "" : " (removed)"}`;
}
