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
  /** A file with no lines. */
  static readonly EMPTY = new PreparedDiff({
    path: "",
    old: { type: "absent" },
    new: { type: "absent" },
    hunks: [],
    blocks: [],
    problems: [],
  });

  private readonly crossed = new WeakMap<PreparedDiff, PreparedDiff>();
  private readonly details = new WeakMap<Block, BlockDetails>();

  private constructor(
    readonly diff: FileDiff,
    readonly sides: Sides = { old: Lines.of(diff.old), new: Lines.of(diff.new) },
    readonly colours = { old: new Colours(sides.old, diff.path), new: new Colours(sides.new, diff.path) },
  ) {}

  static of(diff: FileDiff): PreparedDiff {
    const prepared = preparedDiffs.get(diff) ?? new PreparedDiff(diff);
    preparedDiffs.set(diff, prepared);
    return prepared;
  }

  /** This file's new text against the old text of the one that some of it came from. */
  against(source: PreparedDiff): PreparedDiff {
    const crossed =
      this.crossed.get(source) ??
      new PreparedDiff(
        this.diff,
        { ...this.sides, old: source.sides.old },
        { ...this.colours, old: source.colours.old },
      );
    this.crossed.set(source, crossed);
    return crossed;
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
