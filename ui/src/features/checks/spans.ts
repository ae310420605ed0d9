import type { OsText, StyledText } from "../../host";
import { mentionsIn, type Mention } from "../../shared/fileMentions";

/** A longer line is data, not a message about a file. */
const LONGEST_LINE = 2_000;

export interface Span {
  pieces: StyledText[];
  /** Where it leads, if it is a link. */
  place?: { path: OsText; line: number | undefined };
}

/** Each `path:line` in the output, in order, with its offsets in the whole text. */
export function fileLocationsIn(pieces: StyledText[]): Mention[] {
  const found: Mention[] = [];
  let offset = 0;
  const output = pieces.map(({ text }) => text).join("");
  for (const line of output.split("\n")) {
    const mentions = line.length > LONGEST_LINE ? [] : mentionsIn(line).filter((mention) => mention.line !== undefined);
    for (const mention of mentions)
      found.push({ ...mention, start: offset + mention.start, end: offset + mention.end });
    offset += line.length + 1;
  }
  return found.sort((a, b) => a.start - b.start);
}

/** Cuts the output at the mentions that name a file. One link can span several colours. */
export function withLinks(pieces: StyledText[], mentions: Mention[], files: Map<string, OsText | null>): Span[] {
  const spans: Span[] = [];
  let [offset, index, within] = [0, 0, 0];
  function takeUntil(end: number): StyledText[] {
    const taken: StyledText[] = [];
    for (let piece = pieces[index]; piece && offset < end; piece = pieces[index]) {
      const text = piece.text.slice(within, within + end - offset);
      taken.push({ ...piece, text });
      offset += text.length;
      within += text.length;
      if (within === piece.text.length) [index, within] = [index + 1, 0];
    }
    return taken;
  }
  for (const { path: name, line, start, end } of mentions) {
    const path = files.get(name);
    if (path && start >= offset)
      spans.push({ pieces: takeUntil(start) }, { pieces: takeUntil(end), place: { path, line } });
  }
  return [...spans, { pieces: takeUntil(Infinity) }];
}
