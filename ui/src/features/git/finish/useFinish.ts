import { useCallback, useEffect, useLayoutEffect, useState } from "react";
import { findSession, refreshSessions, useEngineQuery } from "../../../data";
import {
  call,
  toEngineError,
  type FinishState,
  type FinishStep,
  type MergePreview,
  type OsText,
  type Session,
  type SessionId,
  type Worktree,
} from "../../../host";
import type { EngineError } from "../../../host/protocol";
import { useAction } from "../../../shared";
import { closeModal } from "../../../shared/modal";
import { useCommit, type CommitForm } from "../useCommit";

export interface Choices {
  commit: boolean;
  merge: boolean;
  remove: boolean;
  /** The ignored paths that were on show when the user agreed to lose them. */
  discard: OsText[];
  /** The token of the preview whose blockers the user has let through. */
  allowed: string | null;
}

export interface FinishForm {
  form: CommitForm;
  /** Undefined until it is known, and null for a session in place. */
  worktree: Worktree | null | undefined;
  preview: MergePreview | null | undefined;
  isLoading: boolean;
  choices: Choices;
  choose: (change: Partial<Choices>) => void;
  commits: boolean;
  merges: boolean;
  /** Whether the branch is to be compared with what was accepted. */
  compares: boolean;
  /** Null once it can start. */
  whyNot: string | null;
  running?: Extract<FinishState, { type: "running" }>;
  failure?: { error: EngineError; step?: FinishStep };
  lookAgain: () => void;
  start: () => void;
}

/** The sessions whose Finish sheet is open, and so shows a failure by itself. */
export const sheetsOpen = new Set<SessionId>();

export function useFinish({ id: session, finish: state, has_lost_worktree }: Session): FinishForm {
  const form = useCommit(session);
  const worktreeQuery = useEngineQuery("get_worktree", { session });
  const [choices, setChoices] = useState<Choices>({
    commit: true,
    merge: true,
    remove: true,
    discard: [],
    allowed: null,
  });
  const { run, busy: isStarting, error: refusal } = useAction();

  const [draft, worktree] = [form.value, worktreeQuery.error ? undefined : worktreeQuery.value];
  const commits = choices.commit && Boolean(draft?.files.length) && !has_lost_worktree;
  const merges = choices.merge && Boolean(worktree?.target) && (commits || Boolean(worktree?.commits));
  const compares = Boolean(worktree) && (merges || choices.remove);
  const { others, secrets, skips } = form;
  const expect = draft?.token ?? null;
  const commit = commits ? { message: null, others, secrets, skip_conflicts: false, expect } : null;
  const canAsk = Boolean(worktree) && draft !== undefined;
  const preview = useEngineQuery("preview_merge", canAsk ? { session, commit } : null, { keepPrevious: canAsk });
  const [refreshForm, refreshWorktree, refreshPreview] = [form.refresh, worktreeQuery.refresh, preview.refresh];
  const lookAgain = useCallback(
    () => [refreshForm, refreshWorktree, refreshPreview].forEach((refresh) => refresh()),
    [refreshForm, refreshWorktree, refreshPreview],
  );
  const hasFailed = state?.type === "failed";
  useEffect(() => {
    if (!hasFailed) return;
    lookAgain();
    // It has been read by the time that the sheet closes. The engine keeps a finish that has begun since.
    return () => void (sheetsOpen.has(session) || call("dismiss_finish", { session }).catch(() => {}));
  }, [hasFailed, lookAgain, session]);
  useLayoutEffect(() => {
    sheetsOpen.add(session);
    return () => void sheetsOpen.delete(session);
  }, [session]);

  const running = state?.type === "running" ? state : undefined;
  const isLoading = form.isFetching || worktreeQuery.isFetching || preview.isFetching;
  const isAllowed = choices.allowed !== null && choices.allowed === preview.value?.token;
  const problem = form.error ?? worktreeQuery.error ?? preview.error;
  function whyNot(): string | null {
    if (running || isStarting) return "The session is being finished.";
    if (isLoading) return "Belay is still looking at the repository.";
    if (worktree === undefined || (compares && problem)) return "First fix the problem shown above.";
    if (choices.commit && form.needsChoice) return "First choose what to do with what stays out.";
    if (commits && !form.ready) return "The commit needs a message.";
    if (compares && preview.value?.blockers.length && !isAllowed)
      return "The branch holds work that you have not accepted. Review it, or let it through.";
    return null;
  }

  async function finish(): Promise<void> {
    const report = await call("finish", {
      session,
      commit: commit ? { ...commit, message: form.message, skip_conflicts: skips } : undefined,
      merge: merges,
      unreviewed: isAllowed,
      expect: preview.value?.token,
      remove: choices.remove,
      discard: choices.discard,
      env: null,
    });
    if (report.commit !== null) form.forgetMessage();
    if (sheetsOpen.has(session)) closeModal();
  }

  /** Once it has begun, the engine keeps its failure. */
  async function unlessKept(thrown: unknown): Promise<void> {
    await refreshSessions();
    if (findSession(session)?.finish?.type !== "failed") throw thrown;
    lookAgain();
  }

  const error = refusal === undefined ? problem : toEngineError(refusal);
  return {
    form,
    worktree,
    preview: preview.value,
    isLoading,
    choices,
    choose: (change) => setChoices({ ...choices, ...change }),
    commits,
    merges,
    compares,
    whyNot: whyNot(),
    running,
    failure: error ? { error } : hasFailed ? state : undefined,
    lookAgain,
    start: () => run(() => finish().catch(unlessKept)),
  };
}
