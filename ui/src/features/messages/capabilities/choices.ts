import { create } from "zustand";
import type { ContextChoices, SessionId } from "../../../host";

export const NO_CHOICES: ContextChoices = { added: [], removed: [] };

const useAll = create<Record<SessionId, ContextChoices>>(() => ({}));

/** What the user has added to the message being written, and removed from it. */
export function useChoices(session: SessionId): ContextChoices {
  return useAll((all) => all[session] ?? NO_CHOICES);
}

export function setChoices(session: SessionId, choices: ContextChoices): void {
  useAll.setState({ [session]: choices });
}

export function setChoice(session: SessionId, id: string, isWanted: boolean): void {
  const { added, removed } = useAll.getState()[session] ?? NO_CHOICES;
  const change = (ids: string[], has: boolean): string[] => [...ids.filter((it) => it !== id), ...(has ? [id] : [])];
  setChoices(session, { added: change(added, isWanted), removed: change(removed, !isWanted) });
}
