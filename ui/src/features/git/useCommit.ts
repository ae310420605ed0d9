import { useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { useEngineQuery, type QueryResult } from "../../data/useEngineQuery";
import { call, type CommitDraft, type Committed, type OperationOptions, type OsText, type SessionId } from "../../host";
import { toastError } from "../../shared";
import { closeModal } from "../../shared/modal";

/** Messages that the user has edited, which outlast the sheet so that a failed hook loses no typing. */
const useMessages = create<Record<SessionId, string | undefined>>(() => ({}));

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
  /** They pin a commit to the draft on show. */
  options: OperationOptions;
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
  const message = useMessages((messages) => messages[session]) ?? draft.value?.message ?? "";
  const conflicts = (draft.value?.left ?? []).filter(({ is_conflict }) => is_conflict).map(({ path }) => path);
  const needsChoice = conflicts.some((path) => !skipped.has(path));
  const skips = conflicts.length > 0 && !needsChoice;
  const options = { dry_run: false, expect: draft.value?.token ?? null, others, skip_conflicts: skips };
  const forgetMessage = (): void => useMessages.setState({ [session]: undefined });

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
    setMessage: (text) => useMessages.setState({ [session]: text }),
    others,
    setOthers,
    secrets,
    setSecrets,
    skips,
    setSkips: (wanted) => setSkipped(new Set(wanted ? conflicts : [])),
    needsChoice,
    ready: !draft.isFetching && Boolean(draft.value?.files.length) && message.trim() !== "" && !needsChoice,
    options,
    forgetMessage,
    commit,
  };
}

interface Work {
  busy: string | null;
  error: unknown;
  /** `work` names each of its steps. The sheet closes when it succeeds. */
  run: (work: (step: (name: string) => void) => Promise<void>) => void;
}

/** Hooks can take minutes, so the sheet may be closed meanwhile. A failure then comes as a toast. */
export function useWork(): Work {
  const [busy, setBusy] = useState<string | null>(null);
  const [error, setError] = useState<unknown>();
  const open = useRef(true);
  // A second click can come before `busy` has disabled anything.
  const running = useRef(false);
  useEffect(() => {
    open.current = true;
    return () => void (open.current = false);
  }, []);
  const run: Work["run"] = (work) => {
    if (running.current) return;
    running.current = true;
    setError(undefined);
    work(setBusy)
      .then(
        () => open.current && closeModal(),
        (thrown: unknown) => (open.current ? setError(thrown) : toastError(thrown)),
      )
      .finally(() => {
        running.current = false;
        setBusy(null);
      });
  };
  return { busy, error, run };
}
