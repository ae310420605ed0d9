import { CircleCheck, CircleX, History, Hourglass, TriangleAlert, type LucideIcon } from "lucide-react";
import type { CheckOutcome, CheckRun } from "../host";
import type { Tone } from "../shared";

export interface CheckBadge {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

export const OUTCOMES: Record<CheckOutcome["type"], Omit<CheckBadge, "label"> & { verb: string }> = {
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
export function badgeOf(run: CheckRun): CheckBadge {
  const { verb, ...look } = OUTCOMES[run.outcome.type];
  if (isOutOfDate(run)) return { label: "Check out of date", tone: "accent", icon: History };
  return { label: `Check ${verb}`, ...look };
}
