/** Gives a function that makes a unique key of each text, by numbering those that repeat. */
export function keyMaker(): (source: string) => string {
  const repeats = new Map<string, number>();
  return (source) => {
    const repeat = repeats.get(source) ?? 0;
    repeats.set(source, repeat + 1);
    return `${repeat}:${source}`;
  };
}
