/** Repeated measurements of one thing. */
export class Samples {
  #values = [];

  constructor(unit) {
    this.unit = unit;
  }

  add(value) {
    if (!Number.isFinite(value) || value < 0) throw new Error(`${value} ${this.unit} is not a measurement.`);
    this.#values.push(value);
  }

  get median() {
    const sorted = this.#values.toSorted((a, b) => a - b);
    const middle = (sorted.length - 1) / 2;
    return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
  }

  /** How many are over `limit`, which a median does not tell. */
  over(limit) {
    return `${this.#values.filter((value) => value > limit).length} of ${this.#values.length}`;
  }

  /** The goal that the median is under `limit`. */
  under(limit) {
    return { text: `under ${limit} ${this.unit}`, met: this.median < limit };
  }

  /** The goal that the median is at most `limit` times a peer's. */
  against(peer, limit) {
    const ratio = this.median / peer.median;
    return { text: `${limit}×, is ${ratio.toFixed(2)}×`, met: ratio <= limit };
  }

  toString() {
    const show = (value) => value.toFixed(value < 100 ? 1 : 0);
    if (this.#values.length === 1) return `${show(this.median)} ${this.unit}`;
    const spread = `${show(Math.min(...this.#values))} to ${show(Math.max(...this.#values))}`;
    return `${show(this.median)} ${this.unit} (${spread}, n = ${this.#values.length})`;
  }
}
