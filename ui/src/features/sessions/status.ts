import { badgeOf, isFailure, isLive, isOutOfDate } from "../../data";
import type { Session } from "../../host";
import { count, timeAgo, type Tone } from "../../shared";
import { baseName, showPath, showText } from "../../shared/text";

export interface Status {
  tone: Tone;
  /** Whether nothing is running. */
  hollow: boolean;
  text: string;
}

/** The line under a session's title: what most needs the user, then who and when. */
export function statusOf(session: Session, now: number = Date.now()): Status {
  const agents = session.terminals.filter((terminal) => !terminal.is_shell || terminal.has_agent);
  const agent = agents.findLast(({ activity }) => activity === session.activity) ?? agents.at(-1);
  const who = agent && showText(agent.title);
  const when = timeAgo(session.active_at, now);
  const hollow = !session.terminals.some(isLive);
  const line = (tone: Tone, ...parts: (string | undefined)[]): Status => ({
    tone,
    hollow: hollow && tone === "dim",
    text: parts.filter(Boolean).join(" · "),
  });

  if (session.finish?.type === "running") return line("info", "Finishing");
  if (session.status === "completed") return line("dim", showPath(baseName(session.project)), when);
  if (session.protection.is_missing) return line("del", "Its folder is missing");
  if (session.status === "paused") return line("dim", "Paused", when);
  if (session.suggestions > 0) return line("accent", "Needs you", count(session.suggestions, "suggestion"));
  if (session.status === "failed") {
    const exit = agents.findLast((terminal) => terminal.exit)?.exit;
    return line("del", exit ? `Failed, exit ${exit}` : "Failed", when);
  }
  if (session.activity === "needs-you") return line("accent", "Needs you", who);
  if (session.protection.losses > 0) {
    return line("del", "Something was lost", session.activity === "working" ? "Working" : who);
  }
  if (session.has_failed_revert) return line("del", "A revert did not go through", who);
  if (session.activity === "working") return line("info", "Working", who);
  if (session.finish?.type === "failed") return line("del", "Finish stopped", who);
  if (session.held_task?.problem) return line("accent", "Its task has not started", when);
  if (session.held_task) return line("info", "Setting up");
  if (session.check?.current && isFailure(session.check)) return line("del", badgeOf(session.check).label, who);
  const check = session.check && isOutOfDate(session.check) ? badgeOf(session.check).label : undefined;
  if (session.to_review > 0) return line("add", "Ready to review", check, who);
  if (session.activity === "idle") return line("dim", "Idle", check, who, when);
  // Silence alone does not show that an agent has finished: it may be asking a question.
  if (session.activity === "unknown") return line("dim", "Quiet", check, who, when);
  return line("dim", "No agent running", check, when);
}
