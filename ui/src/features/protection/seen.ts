import { useSavedState } from "../../data";
import type { OsText, Unprotected } from "../../host";

/** Bounds the saved state. A path that is forgotten is only shown once more. */
const REMEMBERED = 1_000;

function lineOf(workspace: OsText, { path }: Unprotected): string {
  return JSON.stringify(`${workspace}/${path}`);
}

/** Whether the user has yet to be told of any of these. A dismissed card comes back only for something new. */
export function hasUnseen(seen: string, workspace: OsText, items: Unprotected[]): boolean {
  const lines = new Set(seen.split("\n"));
  return items.some((item) => !lines.has(lineOf(workspace, item)));
}

export function markSeen(workspace: OsText, items: Unprotected[]): void {
  useSavedState.setState(({ seenUnprotected }) => {
    const earlier = seenUnprotected.split("\n").slice(-REMEMBERED);
    return { seenUnprotected: [...new Set([...earlier, ...items.map((item) => lineOf(workspace, item))])].join("\n") };
  });
}
