import { DEFAULT_OPTIONS } from "../../../data";
import { call, toEngineError, type SessionId } from "../../../host";
import { toastError } from "../../../shared";
import type { Questions } from "./questions";
import { runOperation, type Operation, type OperationResult } from "./runOperation";

/** Lists what a restore would do, and then does exactly that or lists it again. Null if it was not done. */
export async function restore(
  questions: Questions,
  session: SessionId,
  turn: number,
  working: boolean,
): Promise<OperationResult | null> {
  const run: Operation["run"] = (options) => call("restore", { session, turn, options });
  const operation: Operation = { verb: "restore", onAccepted: false, paths: null, run };
  for (let again = false; ; again = true) {
    const listed = await runOperation(questions, operation, { ...DEFAULT_OPTIONS, dry_run: true, others: true });
    if (!listed) return null;
    const { outcome: all, skipped } = listed;
    if (all.written.length + all.deleted.length + all.left.length === 0) return listed;

    const options = { all: listed.options, own: { ...listed.options, others: false, skip_conflicts: true } };
    let asked = false;
    try {
      const plans = { all, own: await run(options.own) };
      const chosen = await questions.ask("restore", { turn, plans, skipped, working, again });
      if (!chosen) return null;
      asked = true;
      const agreed = { ...options[chosen], dry_run: false, expect: plans[chosen].token };
      const outcome = await run(agreed);
      const lost = new Set(all.left);
      return { outcome, options: agreed, skipped: [...skipped, ...outcome.left.filter((path) => !lost.has(path))] };
    } catch (thrown) {
      const error = toEngineError(thrown);
      if (asked && (error.code === "stale" || error.code === "conflict")) continue;
      toastError(error);
      return null;
    }
  }
}
