import type { Block } from "../../../host";
import { MAX_COMPARED_LENGTH, splitWords, wordMarks, type Span } from "../../../shared/wordMarks";
import type { Sides } from "./lines";

/** Lines that share less than this are different lines, and marking their words would be noise. */
const MIN_SIMILARITY = 0.45;
/** Blocks with more possible pairs than this are paired by position. */
const MAX_PAIRS = 900;
/** Finds the changed words of one block's lines, as each is first drawn. */
export class BlockMarks {
  /** For each side, the other side's line by this side's. Null when they are paired by position. */
  private readonly partners: Record<keyof Sides, Map<number, number>> | null = null;

  constructor(
    private readonly sides: Sides,
    private readonly block: Block,
  ) {
    const pairCount = block.old_lines * block.new_lines;
    if (pairCount === 0 || pairCount > MAX_PAIRS) return;
    const pairs = pairLines(
      sides.old.texts(block.old_index, block.old_lines),
      sides.new.texts(block.new_index, block.new_lines),
    );
    this.partners = { old: new Map(pairs), new: new Map(pairs.map(([a, b]) => [b, a])) };
  }

  of(side: keyof Sides, index: number): Span[] {
    const { block, sides } = this;
    const offset = index - (side === "old" ? block.old_index : block.new_index);
    const partner = this.partners ? this.partners[side].get(offset) : offset;
    if (partner === undefined) return [];
    const [oldOffset, newOffset] = side === "old" ? [offset, partner] : [partner, offset];
    if (oldOffset >= block.old_lines || newOffset >= block.new_lines) return [];

    const before = sides.old.text(block.old_index + oldOffset);
    const after = sides.new.text(block.new_index + newOffset);
    const alike = this.partners ?? similarity(vocabulary(before), vocabulary(after)) >= MIN_SIMILARITY;
    return alike ? wordMarks(before, after)[side] : [];
  }
}

/** Pairs each old line with the new line most like it, keeping their order. */
function pairLines(before: string[], after: string[]): [number, number][] {
  const candidates = after.map(vocabulary);
  const scored = before
    .map(vocabulary)
    .flatMap((line, oldOffset) =>
      candidates.map((other, newOffset) => ({ oldOffset, newOffset, score: similarity(line, other) })),
    );
  const pairs: [number, number][] = [];
  for (const { oldOffset, newOffset, score } of scored.sort((a, b) => b.score - a.score)) {
    if (score < MIN_SIMILARITY) break;
    if (pairs.every(([a, b]) => (a - oldOffset) * (b - newOffset) > 0)) {
      pairs.push([oldOffset, newOffset]);
    }
  }
  return pairs;
}

function similarity(a: Set<string>, b: Set<string>): number {
  if (a.size + b.size === 0) return 1;
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size);
}

function vocabulary(text: string): Set<string> {
  return new Set(splitWords(text.slice(0, MAX_COMPARED_LENGTH)).filter((word) => word.trim()));
}
