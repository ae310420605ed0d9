import { useEngineQuery, type QueryResult } from "../../data";
import type { SessionId, Transcript } from "../../host";

/** Follows one session, asking only for the messages that are new. */
export function useTranscript(session: SessionId): QueryResult<Transcript> {
  return useEngineQuery<"get_transcript">(
    "get_transcript",
    { session, after: 0 },
    {
      async fetch({ call, previous }) {
        const known = previous?.messages ?? [];
        const { turns, messages } = await call("get_transcript", { session, after: known.at(-1)?.id ?? 0 });
        return { turns, messages: known.concat(messages) };
      },
    },
  );
}
