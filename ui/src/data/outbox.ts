import { call, type CommentAnchor, type Outbox, type OutboxChange, type SessionId } from "../host";
import { toastError } from "../shared";
import { engineQuery, queryClient } from "./queries";
import { useEngineQuery } from "./useEngineQuery";

const EMPTY: Outbox = { queue: [], comments: [], notes: [], hooked: [] };

/** It outlasts its readers, so that a session comes back with its queue in place and its terminal keeps its size. */
const KEPT = { gcTime: Infinity };

export function outboxOf(session: SessionId): Outbox {
  return queryClient.getQueryData(engineQuery("get_outbox", { session }).queryKey) ?? EMPTY;
}

/** Part of a session's outbox, kept up to date. */
export function useOutbox<Part>(session: SessionId, select: (outbox: Outbox) => Part): Part {
  return useEngineQuery("get_outbox", { session }, { ...KEPT, select }).value ?? select(EMPTY);
}

export function changeOutbox(session: SessionId, change: OutboxChange): Promise<unknown> {
  return call("change_outbox", { session, change });
}

/** Shows a failure itself, and tells whether there was none. */
export function tryChangeOutbox(session: SessionId, change: OutboxChange): Promise<boolean> {
  return changeOutbox(session, change).then(
    () => true,
    (thrown: unknown) => (toastError(thrown), false),
  );
}

/** What a comment is about. */
export interface Anchor extends CommentAnchor {
  session: SessionId;
}
