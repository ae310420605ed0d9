/** An `@` word that the cursor is in. */
export interface Mention {
  start: number;
  end: number;
  /** What stands between the `@` and the cursor. */
  typed: string;
}

export function mentionAt(text: string, cursor: number): Mention | undefined {
  let start = cursor;
  while (start > 0 && !/[\s(]/.test(text.charAt(start - 1))) start--;
  if (start === cursor || text[start] !== "@") return undefined;
  const rest = /^[^\s),;]*/.exec(text.slice(cursor))?.[0] ?? "";
  return { start, end: cursor + rest.length, typed: text.slice(start + 1, cursor) };
}

/** What takes a mention's place. */
export function mentionOf(path: string): string {
  return /[\s"]/.test(path) ? `@${JSON.stringify(path)} ` : `@${path} `;
}
