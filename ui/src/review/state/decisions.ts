import { createStore } from "zustand";
import {
  call,
  toEngineError,
  type Change,
  type EngineError,
  type HunkId,
  type OperationOptions,
  type OsText,
  type Outcome,
  type Target,
  type Verdict,
} from "../../engine";
import { toast, toastError } from "../../shared";
import { describeLeft } from "../wording";
import type { ReviewModel } from "./model";
import { groupOf, isSessions, toReview, type Cursor } from "./order";

export type Timing = "now" | "later";
export type Remedy = "skip_conflicts" | "others";

/** Something that the reader must answer, with null for "cancel". */
export type Question =
  | {
      type: "revert";
      /** What a revert of many files would do. */
      plan: Outcome | null;
      working: boolean;
      answer: (timing: Timing | null) => void;
    }
  | { type: "refused"; error: EngineError; remedies: Remedy[]; answer: (remedy: Remedy | null) => void };

interface Decision {
  verdict: Verdict;
  target: Target;
  options: OperationOptions;
  paths: OsText[];
  /** The changes that it is expected to settle. */
  ids: HunkId[];
}

const PLAIN: OperationOptions = { dry_run: false, expect: null, others: false, skip_conflicts: false };

/** Carries out one session's decisions in the order they were made, while the reader moves on. */
export class Decisions {
  readonly store = createStore<{ questions: Question[]; held: Decision[] }>(() => ({ questions: [], held: [] }));
  agentIsWorking = false;

  private queue: Promise<unknown> = Promise.resolve();
  /** The reader is asked once a turn whether reverts should wait. */
  private chosen: { turn: number; timing: Timing } | null = null;
  private stopWaiting: (() => void) | null = null;
  /** The reverts held since the last operation. Undo takes these back first. */
  private heldSince: Decision[] = [];

  constructor(private readonly model: ReviewModel) {}

  /** For the keyboard, which must never decide what the reader has not had before their eyes. */
  onCurrent(verdict: Verdict): void {
    const { cursor } = this.model.state;
    if (!cursor?.hunk || this.isTooSoon()) return;
    if (this.model.onScreen.has(cursor.hunk)) this.onChange(verdict, cursor.path, cursor.hunk);
    else this.model.go(cursor);
  }

  onChange(verdict: Verdict, path: OsText, id: HunkId): void {
    if (this.model.state.pending.has(id)) return;
    const target: Target = { type: "hunks", ids: [id] };
    void this.decide({ verdict, target, options: PLAIN, paths: [path], ids: [id] }, { path, hunk: id });
  }

  onOpenFile(verdict: Verdict): void {
    const { file, byPath, cursor } = this.model.state;
    const change = file && byPath.get(file.path);
    if (!change || !(file.diff ?? file.error) || this.isTooSoon()) return;
    const hunks = file.diff?.hunks.filter(({ ownership }) => ownership !== "other") ?? change.hunks;
    const decision = this.about(verdict, [{ ...change, hunks }]);
    if (decision) void this.decide(decision, cursor);
  }

  onAll(verdict: Verdict): void {
    this.onFiles(verdict, toReview(this.model.state.groups));
  }

  onFiles(verdict: Verdict, files: Change[]): void {
    const decision = this.about(verdict, files);
    if (decision) void (verdict === "revert" ? this.revertMany(decision) : this.decide(decision, null));
  }

  undo(): void {
    const { model } = this;
    const waiting = this.heldSince.pop();
    if (waiting) return this.withdraw(waiting);
    void this.enqueue(async () => {
      await model.reload();
      const known = new Set(model.state.review?.changes.flatMap(({ hunks }) => hunks.map(({ id }) => id)));
      model.undoing = true;
      const done = await this.attempt((options) => call("undo", { session: model.session, options }), PLAIN, null);
      if (done) toast(done.outcome.summary);
      await model.reload();
      model.undoing = false;

      // Takes the reader to what came back.
      for (const { path, hunks } of done && model.state.tab === "changes" ? (model.state.review?.changes ?? []) : []) {
        const back = hunks.find(({ id }) => !known.has(id));
        if (back) return model.go({ path, hunk: back.id });
      }
    });
  }

  private withdraw(decision: Decision): void {
    this.store.setState(({ held }) => ({ held: held.filter((other) => other !== decision) }));
    if (this.store.getState().held.length === 0) this.takeHeld();
    this.model.mark(decision.ids, null);
    toast("Cancelled the revert that was waiting");
  }

  /** Carries out the reverts that are waiting for the turn to end. */
  releaseHeld(): void {
    for (const decision of this.takeHeld()) this.carryOut(decision);
  }

  cancelHeld(): void {
    for (const { ids } of this.takeHeld()) this.model.mark(ids, null);
  }

  private isTooSoon(): boolean {
    const { settling } = this.model.state;
    if (settling) toast("This has only just changed, so nothing was decided. Have another look.");
    return settling;
  }

  /** A decision on files as they are listed, less what has been decided already. */
  private about(verdict: Verdict, changes: Change[]): Decision | null {
    const others = changes.every((change) => groupOf(change) === "outside");
    const files = changes
      .map(({ path, hunks }) => ({ path, hunks: hunks.filter(({ id }) => !this.model.state.pending.has(id)) }))
      .filter(({ hunks }) => hunks.some((hunk) => others || isSessions(hunk)));
    if (files.length === 0) return null;
    return {
      verdict,
      target: { type: "shown", files: files.map(({ path, hunks }) => ({ path, ids: hunks.map(({ id }) => id) })) },
      options: { ...PLAIN, others },
      paths: files.map(({ path }) => path),
      ids: files.flatMap(({ hunks }) => hunks.filter((hunk) => others || isSessions(hunk)).map(({ id }) => id)),
    };
  }

  private async decide(decision: Decision, from: Cursor | null): Promise<void> {
    const turn = decision.verdict === "revert" ? this.workingTurn() : null;
    if (turn !== null && this.chosen?.turn !== turn) {
      const timing = await this.ask<Timing>((answer) => ({ type: "revert", plan: null, working: true, answer }));
      if (!timing) return;
      this.chosen = { turn, timing };
    }
    if (turn !== null && this.chosen?.timing === "later") this.hold(decision);
    else this.carryOut(decision);
    this.model.advance(from);
  }

  /** A save by the user during a turn looks like the agent's, so the files are listed first. */
  private async revertMany(decision: Decision): Promise<void> {
    const tried = await this.enqueue(() => this.send({ ...decision, options: { ...decision.options, dry_run: true } }));
    if (!tried) return;
    const working = this.workingTurn() !== null;
    const timing = await this.ask<Timing>((answer) => ({ type: "revert", plan: tried.outcome, working, answer }));
    if (!timing) return;
    const agreed = { ...decision, options: { ...tried.options, dry_run: false } };
    if (timing === "later") this.hold(agreed);
    else this.carryOut({ ...agreed, options: { ...agreed.options, expect: working ? null : tried.outcome.token } });
    this.model.advance(null);
  }

  private carryOut(decision: Decision): void {
    const { model } = this;
    this.heldSince = [];
    model.mark(decision.ids, decision.verdict);
    void this.enqueue(() => this.send(decision)).then(async (done) => {
      if (done) this.announce(done.outcome, decision.target);
      await model.reload();
      model.mark(decision.ids, null);
      const [path] = decision.paths;
      if (!done && decision.paths.length === 1 && path !== undefined && model.state.byPath.has(path)) model.open(path);
    });
  }

  private announce({ summary, left, operation }: Outcome, target: Target): void {
    const text =
      target.type === "hunks" || left.length === 0 ? summary : `${summary.replace(/\.$/, "")}. ${describeLeft(left)}`;
    toast(text, operation === null ? undefined : { label: "Undo", keys: "U", run: () => this.undo() });
  }

  private send({ verdict, target, options, paths }: Decision): ReturnType<Decisions["attempt"]> {
    const { session } = this.model;
    return this.attempt((options) => call("decide", { session, verdict, target, options }), options, paths);
  }

  /** Runs an operation, and again with whatever remedy the reader picks for a refusal. Null if it was not done. */
  private async attempt(
    run: (options: OperationOptions) => Promise<Outcome>,
    options: OperationOptions,
    paths: OsText[] | null,
  ): Promise<{ outcome: Outcome; options: OperationOptions } | null> {
    try {
      return { outcome: await run(options), options };
    } catch (thrown) {
      const error = toEngineError(thrown);
      if (error.code !== "stale" && error.code !== "conflict") {
        toastError(error);
        return null;
      }
      const remedies = remediesFor(error, options, paths);
      const remedy = await this.ask<Remedy>((answer) => ({ type: "refused", error, remedies, answer }));
      return remedy && this.attempt(run, { ...options, expect: null, [remedy]: true }, paths);
    }
  }

  private hold(decision: Decision): void {
    const { model } = this;
    this.heldSince.push(decision);
    model.mark(decision.ids, "held");
    this.store.setState(({ held }) => ({ held: [...held, decision] }));
    const turn = this.openTurn();
    if (turn === null) return this.releaseHeld();
    if (this.stopWaiting) return;
    // The turn can end while another session is on screen.
    const stops = [model.watch(), model.store.subscribe(() => this.openTurn() !== turn && this.releaseHeld())];
    this.stopWaiting = () => stops.forEach((stop) => stop());
  }

  private takeHeld(): Decision[] {
    const { held } = this.store.getState();
    this.stopWaiting?.();
    this.stopWaiting = null;
    this.chosen = null;
    this.heldSince = [];
    this.store.setState({ held: [] });
    return held;
  }

  private openTurn(): number | null {
    return this.model.state.review?.turns.findLast(({ ended_at }) => ended_at === null)?.number ?? null;
  }

  private workingTurn(): number | null {
    return this.agentIsWorking ? this.openTurn() : null;
  }

  private ask<Answer>(question: (answer: (answer: Answer | null) => void) => Question): Promise<Answer | null> {
    return new Promise((resolve) => {
      const asked = question((answer) => {
        this.store.setState(({ questions }) => ({ questions: questions.filter((other) => other !== asked) }));
        resolve(answer);
      });
      this.store.setState(({ questions }) => ({ questions: [...questions, asked] }));
    });
  }

  private enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(task);
    this.queue = result.catch(toastError);
    return result;
  }
}

/** The ways round a refusal that have not been tried and would leave something to do. */
export function remediesFor(error: EngineError, tried: OperationOptions, paths: OsText[] | null): Remedy[] {
  const refused = new Set(error.paths);
  const remedies: Remedy[] = [];
  if (!tried.others && error.hint.includes("--others")) remedies.push("others");
  if (!tried.skip_conflicts && refused.size > 0 && (paths?.some((path) => !refused.has(path)) ?? true)) {
    remedies.push("skip_conflicts");
  }
  return remedies;
}
