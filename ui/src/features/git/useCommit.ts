import { useState } from "react";
import { DEFAULT_OPTIONS, useEngineQuery, type QueryResult } from "../../data";
import { call, type CommitDraft, type Committed, type OsText, type SessionId } from "../../host";
import { useUnsavedText } from "../../shared";

export interface CommitForm extends QueryResult<CommitDraft | null> {
  message: string;
  setMessage: (message: string) => void;
  others: boolean;
  setOthers: (others: boolean) => void;
  secrets: boolean;
  setSecrets: (secrets: boolean) => void;
  /** Whether the user has chosen to go on without the files that are in conflict now. */
  skips: boolean;
  setSkips: (skips: boolean) => void;
  /** Whether something accepted cannot go in, and the user has yet to say what to do. */
  needsChoice: boolean;
  /** Whether the draft on show is current, has both files and a message, and needs no choice. */
  ready: boolean;
  /** For once the message has been used. */
  forgetMessage: () => void;
  commit: () => Promise<Committed>;
}

export function useCommit(session: SessionId): CommitForm {
  const [others, setOthers] = useState(false);
  const [secrets, setSecrets] = useState(false);
  const [skipped, setSkipped] = useState<ReadonlySet<OsText>>(new Set());
  const query = useEngineQuery("get_commit_draft", { session, others, secrets }, { keepPrevious: true });
  // A draft that could not be renewed must not be committed.
  const draft = { ...query, value: query.error ? undefined : query.value };
  // An edited message outlasts the sheet, so that a failed hook loses no typing.
  const [edited, setMessage] = useUnsavedText(`commit ${session}`);
  const message = edited ?? draft.value?.message ?? "";
  const conflicts = (draft.value?.left ?? []).filter(({ is_conflict }) => is_conflict).map(({ path }) => path);
  const needsChoice = conflicts.some((path) => !skipped.has(path));
  const skips = conflicts.length > 0 && !needsChoice;
  const options = { ...DEFAULT_OPTIONS, expect: draft.value?.token ?? null, others, skip_conflicts: skips };
  const forgetMessage = (): void => setMessage(undefined);

  async function commit(): Promise<Committed> {
    try {
      const committed = await call("commit", { session, message, options, secrets, env: null });
      if (committed.commit !== null) forgetMessage();
      return committed;
    } finally {
      void draft.refresh();
    }
  }

  return {
    ...draft,
    message,
    setMessage,
    others,
    setOthers,
    secrets,
    setSecrets,
    skips,
    setSkips: (wanted) => setSkipped(new Set(wanted ? conflicts : [])),
    needsChoice,
    ready: !draft.isFetching && Boolean(draft.value?.files.length) && message.trim() !== "" && !needsChoice,
    forgetMessage,
    commit,
  };
}
