import { createStore } from "zustand";
import type { ConflictChoice, Conflict, EngineError, OsText, Outcome } from "../../../host";

export type Timing = "now" | "later";
export type Verb = "repair" | "accept" | "revert" | "restore" | "undo" | "redo" | "correction";

export interface Resolution {
  choices: ConflictChoice[];
  /** The files to go on without. */
  without: OsText[];
  /** Takes others' work wherever no choice could be offered. */
  others: boolean;
  /** Keeps lost commits on a new branch, where their own has moved on. */
  keepCommits?: boolean;
}

/** What a restore would do with and without the files that hold others' work. */
export interface RestorePlans {
  all: Outcome;
  own: Outcome;
}

/** Something that the reader must answer, with null for "cancel". */
export type Question =
  | {
      type: "revert";
      /** What a revert of many files would do. */
      plan: Outcome | null;
      working: boolean;
      answer: (timing: Timing | null) => void;
    }
  | { type: "stale"; error: EngineError; canSkip: boolean; answer: (skip: true | null) => void }
  | {
      type: "conflict";
      verb: Verb;
      /** Whether it moves what has been accepted, and leaves the folder alone. */
      onAccepted: boolean;
      conflicts: Conflict[];
      /** Whether anything would be left to do without these files. */
      canSkip: boolean;
      /** Earlier answers brought these out. */
      further: boolean;
      answer: (resolution: Resolution | null) => void;
    }
  | {
      type: "restore";
      turn: number;
      plans: RestorePlans;
      /** Files that the reader has already chosen to go on without. */
      skipped: OsText[];
      working: boolean;
      /** The folder changed under the last list. */
      again: boolean;
      answer: (plan: keyof RestorePlans | null) => void;
    };

export type Asked<Type> = Extract<Question, { type: Type }>;

/** One session's open questions, which are put one at a time. */
export class Questions {
  readonly store = createStore<{ waiting: { id: number; question: Question }[] }>(() => ({ waiting: [] }));
  private lastId = 0;

  ask<Type extends Question["type"]>(
    type: Type,
    details: Omit<Asked<Type>, "type" | "answer">,
  ): Promise<Parameters<Asked<Type>["answer"]>[0]> {
    const id = ++this.lastId;
    return new Promise((resolve) => {
      const answer = (given: Parameters<typeof resolve>[0]): void => {
        this.store.setState(({ waiting }) => ({ waiting: waiting.filter((other) => other.id !== id) }));
        resolve(given);
      };
      const question = { ...details, type, answer } as unknown as Question;
      this.store.setState(({ waiting }) => ({ waiting: [...waiting, { id, question }] }));
    });
  }
}
