import { CircleCheck, CircleX, History, Hourglass, TriangleAlert, type LucideIcon } from "lucide-react";
import { showPath, type CheckOutcome, type CheckRun } from "../engine";
import type { Tone } from "../shared";

export interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

const OUTCOMES: Record<CheckOutcome["type"], Omit<Look, "label"> & { verb: string }> = {
  running: { verb: "running", tone: "info", icon: Hourglass },
  passed: { verb: "passed", tone: "add", icon: CircleCheck },
  failed: { verb: "failed", tone: "del", icon: CircleX },
  timed_out: { verb: "timed out", tone: "del", icon: CircleX },
  not_started: { verb: "could not start", tone: "accent", icon: TriangleAlert },
};

export function isRunning(run: CheckRun | null | undefined): boolean {
  return run?.outcome.type === "running";
}

export function isFailure({ outcome }: CheckRun): boolean {
  return outcome.type === "failed" || outcome.type === "timed_out";
}

export function isOutOfDate(run: CheckRun): boolean {
  return !run.current && !isRunning(run);
}

/** Every place that shows a result goes by this, so none can call an old one passed. */
export function lookOf(run: CheckRun): Look {
  const { verb, ...look } = OUTCOMES[run.outcome.type];
  if (isOutOfDate(run)) return { label: "Check out of date", tone: "accent", icon: History };
  return { label: `Check ${verb}`, ...look };
}

/** For beside a turn, such as "Check failed" or "Failed, out of date". */
export function shortLabel(run: CheckRun): string {
  const { verb } = OUTCOMES[run.outcome.type];
  return isOutOfDate(run) ? `${verb.charAt(0).toUpperCase()}${verb.slice(1)}, out of date` : lookOf(run).label;
}

/** Such as "Check failed after turn 3". */
export function headline(run: CheckRun): string {
  const { label } = lookOf(run);
  return isOutOfDate(run) || run.turn === null ? label : `${label} after turn ${run.turn}`;
}

/** What an out-of-date run found, or how long a current one took. */
export function remark(run: CheckRun): string {
  if (!isOutOfDate(run)) return duration(run);
  const { verb } = OUTCOMES[run.outcome.type];
  const [first, ...more] = run.changed;
  if (first === undefined) return `It ${verb} ${run.turn === null ? "on other files" : `after turn ${run.turn}`}`;
  return `It ${verb}, but ${showPath(first)}${more.length > 0 ? " and more" : ""} changed while it ran`;
}

export function duration({ started_at, ended_at }: CheckRun): string {
  if (ended_at === null) return "";
  const seconds = Math.max(0, ended_at - started_at) / 1000;
  return seconds < 90 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : `${Math.round(seconds / 60)} min`;
}
