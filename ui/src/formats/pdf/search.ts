export function termsOf(search: string): string[] {
  return search.toLowerCase().split(/\s+/).filter(Boolean);
}

/** The index of each page that holds the phrase, which may run over the end of a line. */
export function pagesWith(text: string, terms: string[]): number[] {
  const phrase = terms.join(" ");
  const pages = terms.length > 0 ? text.toLowerCase().split("\f") : [];
  return pages.flatMap((page, index) => (page.replace(/\s+/g, " ").includes(phrase) ? [index] : []));
}

/** The indexes of the words that the phrase touches. */
export function wordsWith(words: string[], terms: string[]): Set<number> {
  const [found, phrase] = [new Set<number>(), terms.join(" ")];
  const lower = words.map((word) => word.toLowerCase());
  for (let first = 0; terms.length > 0 && first < words.length; first++) {
    const run = lower.slice(first, first + terms.length);
    if (run.join(" ").includes(phrase)) run.forEach((_, offset) => found.add(first + offset));
  }
  return found;
}
