import { toEngineError, type EngineError, type OperationOptions, type OsText, type Outcome } from "../../../host";
import { toastError } from "../../../shared";
import type { Questions, Verb } from "./questions";

export interface Operation {
  verb: Verb;
  /** Whether it moves what has been accepted, and leaves the folder alone. */
  onAccepted: boolean;
  /** The files that it is aimed at, if those are known. */
  paths: OsText[] | null;
  run: (options: OperationOptions) => Promise<Outcome>;
}

export interface OperationResult {
  outcome: Outcome;
  /** With the reader's answers. */
  options: OperationOptions;
  /** The files that the reader chose to go on without. */
  skipped: OsText[];
}

type Retry = Omit<OperationResult, "outcome">;

/** Runs an operation, and again with whatever the reader answers to a refusal. Null if it was not done. */
export async function runOperation(
  questions: Questions,
  operation: Operation,
  options: OperationOptions,
  skipped: OsText[] = [],
): Promise<OperationResult | null> {
  let remedy: Retry | null = null;
  try {
    return { outcome: await operation.run(options), options, skipped };
  } catch (thrown) {
    const error = toEngineError(thrown);
    if (error.code === "stale") remedy = await skipStale(questions, operation, options, error);
    else if (error.code !== "conflict") toastError(error);
    else remedy = await resolve(questions, operation, options, error).catch((failure) => (toastError(failure), null));
  }
  return (
    remedy && runOperation(questions, operation, { ...remedy.options, expect: null }, [...skipped, ...remedy.skipped])
  );
}

async function skipStale(
  questions: Questions,
  { paths }: Operation,
  options: OperationOptions,
  error: EngineError,
): Promise<Retry | null> {
  const canSkip = !options.skip_conflicts && error.paths.length > 0 && leavesSome(paths, error.paths);
  const skip = await questions.ask("stale", { error, canSkip });
  return skip && { options: { ...options, skip_conflicts: true }, skipped: error.paths };
}

/** Asks until each conflict is answered or its file given up, since an answer can bring out a further region. */
async function resolve(
  questions: Questions,
  { verb, onAccepted, paths, run }: Operation,
  options: OperationOptions,
  error: EngineError,
): Promise<Retry | null> {
  const skipped = new Set<OsText>();
  for (let further = false; ; further = true) {
    const explained = await run({ ...options, expect: null, explain: true });
    const conflicts = explained.conflicts.filter(({ path }) => !skipped.has(path));
    // What was in the way only while writing cannot be explained, and trying again unasked might never end.
    if (conflicts.length === 0 && !further) throw error;
    if (conflicts.length === 0) {
      return {
        options: { ...options, skip_conflicts: options.skip_conflicts || skipped.size > 0 },
        skipped: [...skipped],
      };
    }

    const canSkip = leavesSome(paths, [...skipped, ...conflicts.map(({ path }) => path)]);
    const resolution = await questions.ask("conflict", { verb, onAccepted, conflicts, canSkip, further });
    if (!resolution) return null;
    for (const path of resolution.without) skipped.add(path);
    options = {
      ...options,
      others: options.others || resolution.others,
      keep_commits: options.keep_commits || resolution.keepCommits,
      choices: [...(options.choices ?? []), ...resolution.choices],
    };
  }
}

function leavesSome(paths: OsText[] | null, refused: OsText[]): boolean {
  const without = new Set(refused);
  return paths?.some((path) => !without.has(path)) ?? true;
}
