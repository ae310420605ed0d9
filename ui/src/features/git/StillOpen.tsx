import type { ReactElement } from "react";
import { describeConcerns, flagLabel, groupChanges, sessionFlags, useEngineQuery, useOpenComments } from "../../data";
import type { SessionId } from "../../host";
import { Notice } from "../../shared";
import { showPath } from "../../shared/text";

const NAMED = 3;

/** The flags on what is pending, and the comments that nobody has resolved. They stop nothing. */
export function StillOpen({ session }: { session: SessionId }): ReactElement | false {
  const changes = useEngineQuery("get_review", { session, scan: false }).value?.changes;
  const overview = useEngineQuery("get_overview", { session }).value;
  const flags = sessionFlags(overview?.flags ?? [], groupChanges(changes ?? []));
  const comments = useOpenComments(session);
  const all = [
    ...flags.map((flag) => `${flagLabel(flag)} in ${showPath(flag.path)}`),
    ...comments.map(({ anchor: { path, line } }) => `a comment on ${showPath(path ?? "")}${line ? `:${line}` : ""}`),
  ];
  const named = all.slice(0, NAMED).join("; ") + (all.length > NAMED ? `; and ${all.length - NAMED} more` : "");
  return (
    all.length > 0 && (
      <Notice boxed tone="warning">{`${describeConcerns(flags.length, comments.length)}: ${named}.`}</Notice>
    )
  );
}
