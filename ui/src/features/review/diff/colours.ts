import { useEffect, useState } from "react";
import { highlight, MAX_HIGHLIGHT_LENGTH, type Token } from "../../../shared/highlight";
import type { Lines } from "./lines";

/** A file too long to colour whole is coloured in parts of this many lines, as they come into view. */
const PART_LINES = 400;
/** Many screenfuls, at little memory. */
const REMEMBERED_LINES = 2_000;

interface Part {
  tokens: Token[][] | null;
  ready: Promise<unknown>;
  readers: number;
  abort: AbortController;
}

/** Lines drawn lately. They keep their colour while a file that has just changed is coloured again. */
const remembered = new Map<string, Token[]>();

/** The syntax colours of one side of a diff. */
export class Colours {
  private readonly parts = new Map<number, Part>();
  private readonly partLines: number;

  constructor(
    private readonly lines: Lines,
    private readonly path: string,
  ) {
    this.partLines = lines.source.length <= MAX_HIGHLIGHT_LENGTH ? Math.max(1, lines.length) : PART_LINES;
  }

  at(index: number): Token[] | undefined {
    const offset = index % this.partLines;
    const tokens = this.parts.get(index - offset)?.tokens?.[offset];
    const key = `${this.path}\n${this.lines.text(index)}`;
    if (!tokens) return remembered.get(key);
    if (remembered.size > REMEMBERED_LINES) remembered.clear();
    remembered.set(key, tokens);
    return tokens;
  }

  /** Has a line coloured, unless every reader of its part calls the returned function before its turn comes. */
  request(index: number, onReady: () => void): () => void {
    const start = index - (index % this.partLines);
    const part = this.parts.get(start) ?? this.begin(start);
    part.readers++;
    void part.ready.then(onReady);
    return () => {
      if (--part.readers > 0 || part.tokens) return;
      part.abort.abort();
      this.parts.delete(start);
    };
  }

  private begin(start: number): Part {
    const abort = new AbortController();
    const text = this.lines.texts(start, this.partLines).join("\n");
    const ready = highlight(text, this.path, abort.signal).then((tokens) => (part.tokens = tokens));
    const part: Part = { tokens: null, ready, readers: 0, abort };
    this.parts.set(start, part);
    return part;
  }
}

export function useColours(colours: Colours, index: number): Token[] | undefined {
  const tokens = colours.at(index);
  const [, redraw] = useState(tokens);
  useEffect(() => colours.request(index, () => redraw(colours.at(index))), [colours, index]);
  return tokens;
}
