import { create } from "zustand";

const useEdits = create<Record<string, string | undefined>>(() => ({}));

/** An edit in progress, which outlasts its component, as at a switch of session. Setting undefined ends it. */
export function useUnsaved(key: string): [string | undefined, (text: string | undefined) => void] {
  return [useEdits((edits) => edits[key]), (text) => useEdits.setState({ [key]: text })];
}
