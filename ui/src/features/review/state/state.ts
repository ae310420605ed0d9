import { groupChanges, type Groups } from "../../../data";
import type { Change, EngineError, FileDiff, HunkId, OsText, Review, Verdict } from "../../../host";
import type { Span } from "../../../shared/wordMarks";
import type { View } from "../file/views";
import type { LineSelection } from "./lineSelection";
import type { Cursor, Fold } from "./order";
import type { FileOverview } from "./overview";

export type Tab = "changes" | "files";

/** A file on or near the screen. */
export interface OpenFile {
  path: OsText;
  diff: FileDiff | null;
  error: EngineError | null;
  /** Counts the times it changed while open, other than by the reader's decisions. */
  updates: number;
  updatedAt?: number;
  /** Grows whenever it may have changed on disk. */
  revision: number;
  /** What an overview of this very diff says. */
  marks?: FileOverview;
  /** Whether it has been the current file before. */
  wasCurrent?: boolean;
  /** Changes when a view with a current change of its own must start again. */
  visit?: number;
  /**
   * A view for this file alone, which says nothing about others of its kind: its lines, when its natural form has given
   * way to them, or the natural form that it was being read in when it changed.
   */
  ownView?: View;
  /** Why it is shown as lines, unless the reader asked for that. */
  unparsed?: string;
  /** K led into it from the file after. */
  fromEnd?: boolean;
  /** A line that was asked for, counted from 1. The whole text shows until another view or change is chosen. */
  targetLine?: { line: number; step: string };
  /** The same, in its diff. */
  sought?: { side: "old" | "new"; index: number; step: string };
}

/** What the reader has opened and closed in a file. */
export interface Openings {
  /** Unchanged lines, by their place in the old text. */
  unfolded: Span[];
  /** By the key of a fold's stop. */
  folds: Record<string, boolean>;
  /** Only its heading shows. */
  isClosed?: boolean;
}

export const NO_OPENINGS: Openings = { unfolded: [], folds: {} };

/** A decision that the list does not reflect yet. A held one is a revert that waits for the turn to end. */
export type Pending = Verdict | "held";

export interface ReviewState {
  review: Review | null;
  error: EngineError | null;
  groups: Groups;
  byPath: ReadonlyMap<OsText, Change>;
  seen: ReadonlySet<OsText>;
  scanning: boolean;
  tab: Tab;
  unfolded: Partial<Record<Fold, boolean>>;
  cursor: Cursor | null;
  /** Grows whenever the current change should be scrolled into view. */
  reveal: number;
  /** The cursor has just moved by itself, so a key on its way down was meant for something else. */
  cursorJustMoved: boolean;
  /** The current one. */
  file: OpenFile | null;
  openings: ReadonlyMap<OsText, Openings>;
  /** By kind of file. */
  views: Record<string, View>;
  pending: ReadonlyMap<HunkId, Pending>;
  /** Lines of the current change. */
  chosen: LineSelection | null;
  ignoreSpacing: boolean;
  /** What the reader is looking for in the lines. Null while the field is closed. */
  query: string | null;
}

export function initialState(): ReviewState {
  return {
    review: null,
    error: null,
    groups: groupChanges([]),
    byPath: new Map(),
    seen: new Set(),
    scanning: false,
    tab: "changes",
    unfolded: {},
    cursor: null,
    reveal: 0,
    cursorJustMoved: false,
    file: null,
    openings: new Map(),
    views: {},
    pending: new Map(),
    chosen: null,
    ignoreSpacing: false,
    query: null,
  };
}
