import { create } from "zustand";

const useEdits = create<Record<string, string | undefined>>(() => ({}));

/** An edit in progress, which outlasts its component. Setting undefined ends it. */
export function useUnsavedText(key: string): [string | undefined, (text: string | undefined) => void] {
  return [useEdits((edits) => edits[key]), (text) => useEdits.setState({ [key]: text })];
}
