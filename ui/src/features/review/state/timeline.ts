import { createStore } from "zustand";
import { engineQuery, subscribe } from "../../../data";
import type { EngineError, TimelineEntry, OsText, TimelineRange } from "../../../host";
import { ReviewModel } from "./model";

interface TimelineState {
  /** Oldest first, and null until they are first wanted. */
  moments: TimelineEntry[] | null;
  error: EngineError | null;
  menuOpen: boolean;
  /** The stretch of the past that is shown in place of what is pending. */
  past: ReviewModel | null;
  /** The file whose stored versions are shown. */
  versionsOf: OsText | null;
}

export function scopeOfEntry(moment: TimelineEntry): TimelineRange {
  return moment.type === "turn" ? { type: "turn", number: moment.turn.number } : moment.scope;
}

/** Stays the same while a stretch of outside edits grows. */
export function keyOfScope(scope: TimelineRange): string {
  return scope.type === "turn" ? `turn-${scope.number}` : `steps-${scope.first}`;
}

export function keyOfEntry(moment: TimelineEntry): string {
  return keyOfScope(scopeOfEntry(moment));
}

/** One session's turns, outside edits and operations, and the one of them that is open. */
export class Timeline {
  readonly store = createStore<TimelineState>(() => ({
    moments: null,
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
        (moments) => this.store.setState({ moments, error: null }),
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

  /** The open moment, or the one this many places after it. */
  moment(offset = 0): TimelineEntry | undefined {
    const { moments, past } = this.state;
    const key = past?.scope && keyOfScope(past.scope);
    const at = moments?.findIndex((moment) => keyOfEntry(moment) === key) ?? -1;
    return at < 0 ? undefined : moments?.[at + offset];
  }

  step(step: 1 | -1): void {
    const next = this.moment(step);
    if (next) this.open(scopeOfEntry(next), this.state.past?.state.file?.path);
  }
}
