import { createStore } from "zustand";
import { belongsToSession, DEFAULT_OPTIONS, filesInAll, shownTarget } from "../../../data";
import { sayDecided, sayOutOfSight } from "../../../formats";
import {
  call,
  toEngineError,
  type Change,
  type CompareOptions,
  type Group,
  type HeldRevert,
  type HunkId,
  type OperationOptions,
  type OsText,
  type Outcome,
  type Params,
  type Target,
  type Verdict,
} from "../../../host";
import { toast, toastError, toastWarning, type ToastAction } from "../../../shared";
import { hasHunk, type Stop } from "../diff/plan";
import { describeLeft, describeNotRestored, NOT_READ, whyNotRestorable } from "../wording";
import { selectionOf, targetOf } from "./lineSelection";
import type { ReviewModel } from "./model";
import { isInSwap, type Cursor } from "./order";
import { Questions, type Timing } from "./questions";
import { restore } from "./restore";
import { runOperation, type Operation, type OperationResult } from "./runOperation";
import { currentStop, isDecidable } from "./stops";

interface Decision {
  verdict: Verdict;
  target: Target;
  options: OperationOptions;
  /** Null where only the engine knows them. */
  paths: OsText[] | null;
  /** The changes that it should take off the list. */
  ids: HunkId[];
}

/** What the engine said of one operation, which the reader has yet to dismiss. */
export type Report = Pick<Outcome, "summary" | "notes">;

/** Whether it can leave part of a change behind. */
function isPartial(target: Target): boolean {
  if (target.type !== "hunks") return target.type === "lines";
  return target.options !== undefined || target.ids.some((id) => /^(group|edit)-/.test(id));
}

/** How the engine's ids of held reverts begin. */
const HELD = "held-";

function afterTurn(decision: Decision): Decision {
  return { ...decision, options: { ...decision.options, after_turn: true } };
}

/** Carries out one session's decisions in the order they were made, while the reader moves on. */
export class Decisions {
  readonly store = createStore<{ reports: Report[] }>(() => ({ reports: [] }));
  readonly questions = new Questions();
  agentIsWorking = false;

  private queue: Promise<unknown> = Promise.resolve();
  /** The reader is asked once a turn whether reverts should wait. */
  private chosen: { turn: number; timing: Timing } | null = null;

  constructor(private readonly model: ReviewModel) {}

  /** For the keyboard, which must never decide what the reader has not seen. */
  onCurrent(verdict: Verdict): void {
    const { model } = this;
    const { cursor, file, chosen } = model.state;
    if (!cursor?.hunk || this.isTooSoon()) return;
    const { stops, files } = model.onScreen;
    const stop = model.stopInSight();
    // Other views scroll inside their own frame, so all of that has to show.
    if (model.navigator && files.get(cursor.path) === "whole") model.navigator.decide(verdict);
    else if (chosen && (stop ?? stops.has(chosen.hunk.id))) this.onChange(verdict, cursor.path, chosen.hunk.id);
    else if (stop) this.onStop(verdict, cursor.path, stop);
    else {
      model.go(cursor);
      if (file?.error) toast("This file cannot be shown. Shift+A or Shift+R decides all of it.");
      else if (!file?.diff) toast(NOT_READ);
      else if (model.state.ignoreSpacing && !currentStop(model.state))
        toast("Only white space changed here. I shows it.");
      else sayOutOfSight();
    }
  }

  /** Decides neighbouring changes, the lines between two folds, an edit in a move, or all of a fold's group. */
  onStop(verdict: Verdict, path: OsText, stop: Stop): void {
    const { pending, chosen } = this.model.state;
    const { type, label, hunks } = stop;
    const [first] = hunks;
    if (!first) return;
    if (chosen && hasHunk(stop, chosen.hunk.id)) return this.onChange(verdict, path, chosen.hunk.id);
    if (!isDecidable(stop)) return toast("This is another session’s change. Review it there.");
    const ids = hunks.map(({ id }) => id);
    if (this.isUnderWay(type === "changes" && ids.some((id) => !pending.has(id)) ? [] : ids)) return;
    if (verdict === "revert" && this.refusesRevert(path)) return;
    if (type === "lines") return this.onChange(verdict, path, first.id, selectionOf(first, stop.parts));
    if (!label)
      return this.onChanges(
        verdict,
        path,
        ids.filter((id) => !pending.has(id)),
      );
    void this.onGroup(verdict, label.type === "fold" ? label.group : label.edit, ids);
  }

  /** Decides the change's chosen lines, if it has any. */
  onChange(verdict: Verdict, path: OsText, id: HunkId, chosen = this.model.state.chosen): void {
    const { byPath } = this.model.state;
    if (this.isUnderWay([id])) return;
    if (verdict === "revert" && this.refusesRevert(path)) return;
    const some =
      chosen?.hunk.id === id && chosen.lines.size < chosen.hunk.old_lines + chosen.hunk.new_lines ? chosen : null;
    if (some?.lines.size === 0) return toast("No line is chosen. Space chooses one, and Escape leaves.");
    if (some && isInSwap(path, byPath)) {
      return toast("Its folder changed places with a file, so it can only be decided whole.");
    }
    const target: Target = some ? targetOf(some) : { type: "hunks", ids: [id] };
    void this.decide({ verdict, target, options: DEFAULT_OPTIONS, paths: [path], ids: [id] }, { path, hunk: id });
  }

  /** Cells, rows, columns, values or blocks. Resolves once the list reflects them. */
  async onDifferences(verdict: Verdict, path: OsText, ids: string[], reading: CompareOptions): Promise<void> {
    const target: Target = { type: "hunks", ids, options: reading };
    await this.decide({ verdict, target, options: DEFAULT_OPTIONS, paths: [path], ids: [] }, null);
  }

  /** Or an edit in a move. `ids` are changes that it touches. Resolves once the list reflects it. */
  onGroup(verdict: Verdict, { id }: Pick<Group, "id">, ids: HunkId[] = []): Promise<void> {
    const target: Target = { type: "hunks", ids: [id] };
    return this.decide({ verdict, target, options: DEFAULT_OPTIONS, paths: null, ids }, null);
  }

  /** Several changes of one file. */
  onChanges(verdict: Verdict, path: OsText, ids: HunkId[]): void {
    const target: Target = { type: "hunks", ids };
    void this.decide({ verdict, target, options: DEFAULT_OPTIONS, paths: [path], ids }, { path, hunk: ids[0] ?? null });
  }

  repair(path: OsText): void {
    const { session, diffs } = this.model;
    const { encoding } = diffs.reading(path);
    const run: Operation["run"] = (options) => call("repair", { session, path, encoding, options });
    // The encoding that was named may have been the damaged version's.
    const forgetEncoding = (): void => diffs.setReading(path, { encoding: null });
    this.correct({ verb: "repair", onAccepted: false, paths: [path], run }, forgetEncoding);
  }

  /** Declares a file's pending changes the user's own. */
  claim(path: OsText): void {
    const { model } = this;
    const run: Operation["run"] = (options) =>
      call("claim_changes", { session: model.session, paths: [path], options });
    this.correct({ verb: "correction", onAccepted: true, paths: [path], run }, () => {
      // A run of R must not go on into what is now the user's own work.
      if (model.state.tab === "changes" && model.state.cursor?.path === path) model.leave(path);
    });
  }

  /** Saves the user's own edit. It rejects if that is refused, so that the editor can keep the text and say why. */
  async edit(edit: Omit<Params<"edit_lines">, "session" | "options">): Promise<void> {
    const { model } = this;
    const saving = this.enqueue(async () => {
      model.isDeciding = true;
      const options = DEFAULT_OPTIONS;
      const outcome = await call("edit_lines", { session: model.session, ...edit, options }).catch(toEngineError);
      if (!(outcome instanceof Error)) this.announce({ outcome, options, skipped: [] }, "");
      return outcome;
    });
    // The editor closes before the new lines come, or it would take them for someone else's.
    void this.enqueue(async () => {
      await model.loader.reload();
      model.isDeciding = false;
    });
    const outcome = await saving;
    if (outcome instanceof Error) throw outcome;
  }

  /** Runs an operation that is no verdict. `onDone` comes before the list is read again. */
  private correct(operation: Operation, onDone: () => void): void {
    void this.enqueue(async () => {
      this.model.isDeciding = true;
      const done = await runOperation(this.questions, operation, DEFAULT_OPTIONS);
      if (done) {
        this.announce(done, "");
        onDone();
      }
      await this.model.loader.reload();
      this.model.isDeciding = false;
    });
  }

  keepNotes({ summary, notes }: Outcome): void {
    if (notes.length === 0) return;
    // The same thing can be left by one operation after another.
    const others = this.store.getState().reports.filter((report) => report.notes.some((note) => !notes.includes(note)));
    this.store.setState({ reports: [{ summary, notes }, ...others] });
  }

  dismiss(report: Report): void {
    this.store.setState(({ reports }) => ({ reports: reports.filter((other) => other !== report) }));
  }

  onTurn(verdict: Verdict, number: number): void {
    const target: Target = { type: "turn", number };
    void this.decide({ verdict, target, options: DEFAULT_OPTIONS, paths: null, ids: [] }, null);
  }

  onOpenFile(verdict: Verdict): void {
    const { file, cursor } = this.model.state;
    if (!file) return;
    if (this.model.onScreen.files.has(file.path)) return this.onFile(verdict, file.path);
    this.model.go(cursor);
    sayOutOfSight();
  }

  /** A file that is on show, with the changes that it shows. */
  onFile(verdict: Verdict, path: OsText): void {
    this.model.pointAtFile(path);
    const { file, byPath, cursor } = this.model.state;
    const change = file && byPath.get(file.path);
    if (!change || this.isTooSoon()) return;
    if (!(file.diff ?? file.error)) return toast(NOT_READ);
    if (verdict === "revert" && this.refusesRevert(change.path)) return;
    const hunks = file.diff?.hunks.filter(({ ownership }) => ownership !== "other") ?? change.hunks;
    const decision = this.decisionFor(verdict, [{ ...change, hunks }]);
    if (decision) void this.decide(decision, cursor);
    else sayDecided();
  }

  revertAll(): void {
    this.onFiles("revert", filesInAll(this.model.state.groups));
  }

  /** With `whole`, it covers every listed change in them, whoever made it. */
  onFiles(verdict: Verdict, files: Change[], whole = false): void {
    const decision = this.decisionFor(verdict, files, whole);
    if (decision) void (verdict === "revert" ? this.revertMany(decision) : this.decide(decision, null));
  }

  restore(turn: number): void {
    const { model } = this;
    void this.enqueue(async () => {
      const done = await restore(this.questions, model.session, turn, this.workingTurn() !== null);
      if (!done) return;
      this.announce(done, describeNotRestored(done));
      await model.loader.reload();
    });
  }

  undo(): void {
    this.undoOrRedo("undo");
  }

  redo(): void {
    this.undoOrRedo("redo");
  }

  /** With `named`, it undoes that operation whatever has been done since, or redoes what that undid. */
  private undoOrRedo(verb: "undo" | "redo", named?: Outcome): void {
    const { model } = this;
    void this.enqueue(async () => {
      await model.loader.reload();
      if (verb === "redo" && named && named.summary !== `Undone: ${model.state.review?.redo}`) {
        return toastWarning("Something else has been done since, so that cannot be redone.");
      }
      if (model.state.review?.held.length) this.chosen = null;
      const known = new Set(model.state.review?.changes.flatMap(({ hunks }) => hunks.map(({ id }) => id)));
      const onAccepted = /^(Redone: |Undone: )?Accepted/.test(named?.summary ?? model.state.review?.[verb] ?? "");
      const target = { session: model.session, operation: (verb === "undo" && named?.operation) || undefined };
      const run: Operation["run"] = (options) => call(verb, { ...target, options });
      model.isDeciding = true;
      const done = await runOperation(this.questions, { verb, onAccepted, paths: null, run }, DEFAULT_OPTIONS);
      if (done) this.announce(done, describeNotRestored(done), verb === "undo");
      await model.loader.reload();
      model.isDeciding = false;

      // Takes the reader to what came back.
      for (const { path, hunks } of done && model.state.tab === "changes" ? (model.state.review?.changes ?? []) : []) {
        const back = hunks.find(({ id }) => !known.has(id));
        if (back) return model.go({ path, hunk: back.id });
      }
    });
  }

  /** Cancels reverts that wait, or dismisses their problems. It resolves with those that were still held. */
  dropHeld(held: HeldRevert[]): Promise<HeldRevert[]> {
    const { session, loader } = this.model;
    this.chosen = null;
    return this.enqueue(async () => {
      const dropped: HeldRevert[] = [];
      for (const each of held) {
        await call("undo", { session, operation: each.id, options: DEFAULT_OPTIONS }).then(
          () => dropped.push(each),
          toastError,
        );
      }
      await loader.reload();
      return dropped;
    });
  }

  /** Carries out reverts that wait, without waiting any longer. */
  async releaseHeld(held: HeldRevert[]): Promise<void> {
    for (const { target, options, paths } of await this.dropHeld(held)) {
      void this.execute({ verdict: "revert", target, options, paths, ids: [] });
    }
  }

  private isTooSoon(): boolean {
    const { cursorJustMoved } = this.model.state;
    if (cursorJustMoved) toast("This has only just changed, so nothing was decided. Have another look.");
    return cursorJustMoved;
  }

  /** Says so, if one of these changes is being decided. */
  private isUnderWay(ids: HunkId[]): boolean {
    const state = ids.map((id) => this.model.state.pending.get(id)).find(Boolean);
    if (state === "held") toast("This is reverted when the turn ends, unless you cancel that.");
    else if (state) sayDecided();
    return state !== undefined;
  }

  /** Says why, if the file cannot be put back. */
  private refusesRevert(path: OsText): boolean {
    const { byPath, file } = this.model.state;
    const change = byPath.get(path);
    if (!change || change.restorable) return false;
    toastWarning(whyNotRestorable(change, file?.path === path ? file.diff : null));
    return true;
  }

  /** A decision on files as they are listed, less what has been decided already. */
  private decisionFor(verdict: Verdict, changes: Change[], whole = false): Decision | null {
    const others = whole || !changes.some(({ hunks }) => hunks.some(belongsToSession));
    const files = changes
      .map(({ path, hunks }) => ({ path, hunks: hunks.filter(({ id }) => !this.model.state.pending.has(id)) }))
      .filter(({ hunks }) => hunks.some((hunk) => others || belongsToSession(hunk)));
    if (files.length === 0) return null;
    return {
      verdict,
      target: shownTarget(files),
      options: { ...DEFAULT_OPTIONS, others },
      paths: files.map(({ path }) => path),
      ids: files.flatMap(({ hunks }) => hunks.filter((hunk) => others || belongsToSession(hunk)).map(({ id }) => id)),
    };
  }

  private async decide(decision: Decision, from: Cursor | null): Promise<void> {
    const turn = decision.verdict === "revert" ? this.workingTurn() : null;
    if (turn !== null && this.chosen?.turn !== turn) {
      const timing = await this.questions.ask("revert", { plan: null, working: true });
      if (!timing) return;
      this.chosen = { turn, timing };
    }
    const held = turn !== null && this.chosen?.timing === "later";
    const done = this.execute(held ? afterTurn(decision) : decision);
    this.model.choose(null);
    // What remains of a change is next, and a turn is decided away from the list.
    if (!isPartial(decision.target) && decision.target.type !== "turn") this.model.advance(from);
    await done;
  }

  /** A save by the user during a turn looks like the agent's, so the files are listed first. */
  private async revertMany(decision: Decision): Promise<void> {
    const tried = await this.enqueue(() => this.send({ ...decision, options: { ...decision.options, dry_run: true } }));
    if (!tried) return;
    const working = this.workingTurn() !== null;
    const timing = await this.questions.ask("revert", { plan: tried.outcome, working });
    if (!timing) return;
    const agreed = { ...decision, options: { ...tried.options, dry_run: false } };
    if (timing === "later") void this.execute(afterTurn(agreed));
    else void this.execute({ ...agreed, options: { ...agreed.options, expect: working ? null : tried.outcome.token } });
    this.model.advance(null);
  }

  private async execute(decision: Decision): Promise<void> {
    const { model } = this;
    model.mark(decision.ids, decision.verdict);
    const { verdict, target, paths } = decision;
    const send = (): Promise<OperationResult | null> => {
      if (isPartial(target)) model.isDeciding = true;
      return this.send(decision);
    };
    const done = await this.enqueue(send).catch(() => null);
    if (done?.outcome.operation?.startsWith(HELD)) toast(done.outcome.summary, this.undoing(done.outcome));
    else if (done && target.type === "turn" && verdict === "revert") this.announce(done, describeNotRestored(done));
    else if (done)
      this.announce(
        done,
        target.type === "hunks" && done.outcome.notes.length === 0 ? "" : describeLeft(done.outcome.left),
      );
    await model.loader.reload();
    if (isPartial(target)) model.isDeciding = false;
    model.mark(decision.ids, null);
    const path = paths?.length === 1 ? paths[0] : undefined;
    if (!done && path !== undefined && model.state.byPath.has(path)) model.open(path);
  }

  /** `rest` says what it left. */
  private announce({ outcome }: OperationResult, rest: string, undone = false): void {
    const { summary, operation, notes } = outcome;
    this.keepNotes(outcome);
    const back = undone
      ? { label: "Redo", keys: "Shift+U", run: () => this.undoOrRedo("redo", outcome) }
      : this.undoing(outcome);
    const more = `${rest} ${notes.length > 0 ? "See the note above the list." : ""}`.replace(/\s+/g, " ").trim();
    const action = operation === null ? undefined : back;
    if (more === "") toast(summary, action);
    else toastWarning(`${summary.replace(/\.$/, "")}. ${more}`, action);
  }

  private undoing(outcome: Outcome): ToastAction {
    return { label: "Undo", keys: "U", run: () => this.undoOrRedo("undo", outcome) };
  }

  private send({ verdict, target, options, paths }: Decision): Promise<OperationResult | null> {
    const run: Operation["run"] = (options) =>
      call("decide", { session: this.model.session, verdict, target, options });
    return runOperation(this.questions, { verb: verdict, onAccepted: verdict === "accept", paths, run }, options);
  }

  private workingTurn(): number | null {
    if (!this.agentIsWorking) return null;
    return this.model.state.review?.turns.findLast(({ ended_at }) => ended_at === null)?.number ?? null;
  }

  private enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(task);
    this.queue = result.catch(toastError);
    return result;
  }
}
