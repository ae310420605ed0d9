/** Text that may name a file. */
export interface Mention {
  path: string;
  line: number | undefined;
  start: number;
  end: number;
}

const QUOTED = /(?<=["'`])[^\s"'`][^"'`]* [^"'`]*\.\w+(?=["'`])/;
// Brackets are in the names of some frameworks' routes, such as app/(shop)/[id]/page.tsx.
const BARE = /(?:[\p{L}\p{N}\p{M}_.~@+$%/-]|(?<=\/)(?:\[[\w.]+\]|\([\w-]+\)))+/u;
/** As compilers, TypeScript, Python and code hosts give it. */
const LINE = /:(\d+)(?::\d+)?|\((\d+)(?:, ?\d+)?\)|", line (\d+)|#L(\d+)/;

/** Quoted names with spaces come first, and then every word, so some overlap. */
export function mentionsIn(text: string): Mention[] {
  return [QUOTED, BARE].flatMap((name) =>
    [...text.matchAll(new RegExp(`(${name.source})(?:${LINE.source})?`, "gu"))].flatMap((match) => {
      const [whole, written = "", ...lines] = match;
      const line = lines.find(Boolean);
      const path = line ? written : written.replace(/\.+$/, "");
      // A plain word such as "test" is seldom meant as the file of that name.
      if (!/\p{L}/u.test(path) || !(line || /[./]/.test(path))) return [];
      const end = match.index + (line ? whole : path).length;
      return [{ path, line: line ? Number(line) : undefined, start: match.index, end }];
    }),
  );
}
