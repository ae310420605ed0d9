import type { ReactElement } from "react";
import { badgeOf, isOutOfDate } from "../../data";
import type { SessionId } from "../../host";
import { Pill } from "../../shared";
import { shortLabel } from "./describe";
import { useCheckRun } from "./store";

/** How the check went on the files that a turn left, if it ran on them. */
export function CheckPill({ session, turn }: { session: SessionId; turn: number }): ReactElement | undefined {
  const run = useCheckRun(session, turn);
  return run && <Pill tone={isOutOfDate(run) ? "dim" : badgeOf(run).tone}>{shortLabel(run)}</Pill>;
}
