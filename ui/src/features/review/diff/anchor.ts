export interface SeenRow {
  index: number;
  content: string | null;
}

/**
 * Finds the rows that were on screen in a list that has changed, and returns one of them with its new index.
 * Each row votes for how far it moved, so a blank line or a lone brace elsewhere cannot lead the view astray.
 */
export function relocateRows<Seen extends SeenRow>(
  seen: Seen[],
  count: number,
  contentAt: (index: number) => string | null,
): { row: Seen; index: number } | null {
  const distinct = new Map<string | null, Seen | null>([[null, null]]);
  for (const row of seen) distinct.set(row.content, distinct.has(row.content) ? null : row);

  const votes = new Map<number, { row: Seen; index: number; count: number }>();
  for (let index = 0; index < count; index++) {
    const row = distinct.get(contentAt(index));
    if (!row) continue;
    const vote = votes.get(index - row.index);
    if (vote) vote.count++;
    else votes.set(index - row.index, { row, index, count: 1 });
  }
  const [winner] = [...votes].sort(
    ([aShift, a], [bShift, b]) => b.count - a.count || Math.abs(aShift) - Math.abs(bShift),
  );
  return winner ? { row: winner[1].row, index: winner[1].index } : null;
}
