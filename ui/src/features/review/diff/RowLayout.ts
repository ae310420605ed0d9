import type { Sides } from "./lines";
import { HEIGHTS, keyOf, type Row } from "./rows";

/** Where each row of one file stands: by guess at first, and exactly once it has been drawn. */
export class RowLayout {
  /** One more than there are rows, for their end. */
  private readonly offsets: Float64Array;

  /** `unusual` outlasts the rows, and holds the heights that were not as guessed. */
  constructor(
    readonly rows: Row[],
    readonly sides: Sides,
    private readonly unusual: Map<string, number>,
  ) {
    this.offsets = new Float64Array(rows.length + 1);
    rows.forEach((row, index) => {
      const known = unusual.size > 0 ? unusual.get(keyOf(row)) : undefined;
      this.offsets[index + 1] = this.topOf(index) + (known ?? HEIGHTS[row.type]);
    });
  }

  topOf(index: number): number {
    return this.offsets[Math.min(index, this.rows.length)] ?? 0;
  }

  /** The first row that ends below this offset, or the number of rows. */
  indexAt(offset: number): number {
    let [low, high] = [0, this.rows.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.topOf(middle + 1) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Reads the heights of the rows that are drawn in `list`, and says whether any was a surprise. */
  measure(list: HTMLElement): boolean {
    const growth = new Map<number, number>();
    for (const element of list.querySelectorAll<HTMLElement>(":scope > [data-index]")) {
      const index = Number(element.dataset.index);
      const [row, { height }] = [this.rows[index], element.getBoundingClientRect()];
      const more = height - (this.topOf(index + 1) - this.topOf(index));
      if (!row || Math.abs(more) < 0.1) continue;
      growth.set(index, more);
      if (height === HEIGHTS[row.type]) this.unusual.delete(keyOf(row));
      else this.unusual.set(keyOf(row), height);
    }
    let shift = 0;
    for (let [index = Infinity] = growth.keys(); index < this.rows.length; index++) {
      shift += growth.get(index) ?? 0;
      this.offsets[index + 1] = this.topOf(index + 1) + shift;
    }
    return growth.size > 0;
  }
}
