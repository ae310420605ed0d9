import { badgeOf, isOutOfDate, OUTCOMES } from "../../data";
import type { CheckRun } from "../../host";
import { capitalise, showPath } from "../../shared/text";

/** For beside a turn, such as "Check failed" or "Failed, out of date". */
export function shortLabel(run: CheckRun): string {
  const { verb } = OUTCOMES[run.outcome.type];
  return isOutOfDate(run) ? `${capitalise(verb)}, out of date` : badgeOf(run).label;
}

/** Such as "Check failed after turn 3". */
export function headline(run: CheckRun): string {
  const { label } = badgeOf(run);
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
