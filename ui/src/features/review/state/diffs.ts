import {
  call,
  type Change,
  type CompareOptions,
  type FileDiff,
  type Hunk,
  type OsText,
  type TimelineRange,
  type SessionId,
  type PageRequest,
  type ComparisonPage,
  type Side,
} from "../../../host";
import type { FileOverview, OverviewView } from "./overview";

/** A few screens of small files. One diff can hold two texts of 8 MiB, so their characters are counted too. */
const KEPT = { files: 48, characters: 16_000_000 };
/** The most that both sides may hold together. More takes a noticeable time to fetch or to compare. */
export const PREFETCH_BYTES = 1_000_000;
const DEFAULT_READING: CompareOptions = { encoding: null, delimiter: null, header: null, key: null };

/** One session's recent diffs, so that the next file is on screen before the next key. */
export class Diffs {
  private readonly recent = new Map<OsText, FileDiff>();
  private readonly readings = new Map<OsText, CompareOptions>();
  private readonly firstPages = new WeakMap<FileDiff, ComparisonPage>();

  constructor(
    private readonly session: SessionId,
    private readonly scope?: TimelineRange,
  ) {}

  /** What the user has chosen about reading a file. */
  reading(path: OsText): CompareOptions {
    return this.readings.get(path) ?? DEFAULT_READING;
  }

  setReading(path: OsText, change: Partial<CompareOptions>): void {
    this.readings.set(path, { ...this.reading(path), ...change });
    const diff = this.recent.get(path);
    if (diff) this.firstPages.delete(diff);
  }

  /** A diff fetched earlier, if it has the changes that the list has now. */
  cached(path: OsText, change: Change | undefined): FileDiff | null {
    const diff = this.recent.get(path);
    return diff && hasChangesOf(diff, change) ? diff : null;
  }

  async fetch(path: OsText): Promise<FileDiff> {
    const { encoding } = this.reading(path);
    const diff = await call("get_file_diff", { session: this.session, path, encoding, scope: this.scope });
    const known = this.recent.get(path);
    const kept = known && isSame(known, diff) ? known : diff;
    this.recent.delete(path);
    this.recent.set(path, kept);
    let characters = 0;
    for (const [age, [name, each]] of [...this.recent].reverse().entries()) {
      characters += lengthOf(each);
      if (age >= KEPT.files || (age > 1 && characters > KEPT.characters)) this.recent.delete(name);
    }
    return kept;
  }

  /** Also fetches the first page of a small file's comparison. If that fails, the view asks again and says why. */
  async fetchWith(path: OsText, page: PageRequest): Promise<FileDiff> {
    const versions = { session: this.session, path, scope: this.scope ?? null };
    const asked = { versions, options: this.reading(path), page, most_bytes: PREFETCH_BYTES };
    const comparing = call("show_differences", asked).catch(() => null);
    const diff = await this.fetch(path);
    const shown = await comparing;
    if (shown) this.firstPages.set(diff, shown);
    return diff;
  }

  firstPage(diff: FileDiff): ComparisonPage | undefined {
    return this.firstPages.get(diff);
  }
}

export function isSame(a: FileDiff, b: FileDiff): boolean {
  const rest = ({ hunks, blocks, problems }: FileDiff): string => JSON.stringify([hunks, blocks, problems]);
  return a === b || (isSameSide(a.old, b.old) && isSameSide(a.new, b.new) && rest(a) === rest(b));
}

/** Whether `now` has something that the reader has not seen, as opposed to lacking what they decided. */
export function hasUnseenChanges(before: FileDiff, now: FileDiff): boolean {
  const known = new Set(before.hunks.map(({ id }) => id));
  if (known.size === 0 && !isSameSide(before.new, now.new)) return true;
  return now.hunks.some(({ id }) => !known.has(id));
}

export function hasChangesOf(diff: FileDiff, change: Change | undefined): boolean {
  return idsOf(diff.hunks) === idsOf(change?.hunks ?? []);
}

function lengthOf({ old, new: now }: FileDiff): number {
  return (old.type === "text" ? old.text.length : 0) + (now.type === "text" ? now.text.length : 0);
}

/** What the overview says of a file, if it was computed from the changes that this diff has. */
export function marksFor(diff: FileDiff, view: OverviewView | undefined): FileOverview | undefined {
  const marks = view?.of(diff.path);
  return marks?.file.hunks.join() === idsOf(diff.hunks) ? marks : undefined;
}

function isSameSide(a: Side, b: Side): boolean {
  if (a.type === "text" && b.type === "text") return a.text === b.text && a.mode === b.mode;
  return a.type === b.type && JSON.stringify(a) === JSON.stringify(b);
}

function idsOf(hunks: Hunk[]): string {
  return hunks.flatMap(({ id, ownership }) => (ownership === "other" ? [] : [id])).join();
}
