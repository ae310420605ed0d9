import type { Block, FileDiff } from "../../../host";
import { Colours } from "./colours";
import { describeInvisible, hasMixedEndings, Lines, type Sides } from "./lines";
import { BlockMarks } from "./marks";

interface BlockDetails {
  marks: BlockMarks;
  mixedEndings: boolean;
  invisible: string | null;
}

const preparedDiffs = new WeakMap<FileDiff, PreparedDiff>();

/** What is worked out about a diff in order to draw it, once and only for the parts that are looked at. */
export class PreparedDiff {
  readonly sides: Sides;
  readonly colours: Record<keyof Sides, Colours>;
  private readonly details = new Map<Block, BlockDetails>();

  private constructor(readonly diff: FileDiff) {
    this.sides = { old: Lines.of(diff.old), new: Lines.of(diff.new) };
    this.colours = { old: new Colours(this.sides.old, diff.path), new: new Colours(this.sides.new, diff.path) };
  }

  static of(diff: FileDiff): PreparedDiff {
    const prepared = preparedDiffs.get(diff) ?? new PreparedDiff(diff);
    preparedDiffs.set(diff, prepared);
    return prepared;
  }

  detailsOf(block: Block): BlockDetails {
    const details = this.details.get(block) ?? {
      marks: new BlockMarks(this.sides, block),
      mixedEndings: hasMixedEndings(this.sides, block),
      invisible: describeInvisible(this.sides, block),
    };
    this.details.set(block, details);
    return details;
  }
}
