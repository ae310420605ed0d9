import { createStore } from "zustand";
import { engineQuery, subscribe } from "../../../data";
import type { EngineError, TimelineEntry, OsText, TimelineRange } from "../../../host";
import { ReviewModel } from "./model";

interface TimelineState {
  /** Oldest first, and null until they are first wanted. */
  entries: TimelineEntry[] | null;
  error: EngineError | null;
  menuOpen: boolean;
  /** The stretch of the past that is shown in place of what is pending. */
  past: ReviewModel | null;
  /** The file whose stored versions are shown. */
  versionsOf: OsText | null;
}

export function scopeOfEntry(entry: TimelineEntry): TimelineRange {
  return entry.type === "turn" ? { type: "turn", number: entry.turn.number } : entry.scope;
}

/** Stays the same while a stretch of outside edits grows. */
export function keyOfScope(scope: TimelineRange): string {
  if (scope.type === "since_seen") return "since-seen";
  return scope.type === "turn" ? `turn-${scope.number}` : `steps-${scope.first}`;
}

export function keyOfEntry(entry: TimelineEntry): string {
  return keyOfScope(scopeOfEntry(entry));
}

/** One session's turns, outside edits and operations, and the one of them that is open. */
export class Timeline {
  readonly store = createStore<TimelineState>(() => ({
    entries: null,
    error: null,
    menuOpen: false,
    past: null,
    versionsOf: null,
  }));

  private unsubscribe: (() => void) | undefined;

  constructor(readonly live: ReviewModel) {
    this.store.subscribe(({ menuOpen, past }) => this.watch(menuOpen || past !== null));
  }

  get state(): TimelineState {
    return this.store.getState();
  }

  private watch(isWanted: boolean): void {
    if (isWanted) {
      this.unsubscribe ??= subscribe(
        engineQuery("get_timeline", { session: this.live.session }),
        (entries) => this.store.setState({ entries, error: null }),
        (error) => this.store.setState({ error }),
      );
    } else {
      this.unsubscribe?.();
      this.unsubscribe = undefined;
    }
  }

  showMenu(menuOpen: boolean): void {
    this.store.setState({ menuOpen });
  }

  /** Opens at `path` if that stretch changed it. */
  open(scope: TimelineRange, path: OsText | null = null): void {
    const past = new ReviewModel(this.live.session, scope, path);
    past.store.setState({ views: (this.state.past ?? this.live).state.views });
    this.store.setState({ past, menuOpen: false });
  }

  close(): void {
    this.store.setState({ past: null, menuOpen: false });
  }

  showVersions(versionsOf: OsText | null): void {
    this.store.setState({ versionsOf });
  }

  /** The open entry, or the one this many places after it. */
  entry(offset = 0): TimelineEntry | undefined {
    const { entries, past } = this.state;
    const key = past?.scope && keyOfScope(past.scope);
    const at = entries?.findIndex((entry) => keyOfEntry(entry) === key) ?? -1;
    return at < 0 ? undefined : entries?.[at + offset];
  }

  step(step: 1 | -1): void {
    const next = this.entry(step);
    if (next) this.open(scopeOfEntry(next), this.state.past?.state.file?.path);
  }
}
