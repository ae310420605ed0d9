import { useEffect, useEffectEvent, type ReactElement } from "react";
import type { Preview } from "../../host";
import { Notice } from "../../shared";
import { showText } from "../../shared/text";
import type { ViewProps } from "../format";
import { useMedia } from "./media";

export const VERSION_LABELS = ["Before", "After"] as const;

/** The old and the new version, once both are read. A file of which one cannot be read gives way to its lines. */
export function useVersions(view: ViewProps): [Preview | null, Preview | null] | undefined {
  const { versions, revision, reading } = view;
  const old = useMedia({ versions, revision, age: "old" }, reading.encoding);
  const now = useMedia({ versions, revision, age: "new" }, reading.encoding);
  const error = old.error ?? now.error;
  const both: [Preview | null, Preview | null] | undefined =
    old.preview !== undefined && now.preview !== undefined ? [old.preview, now.preview] : undefined;
  const ready = both !== undefined;
  const report = useEffectEvent(() => {
    if (error) view.onShowText(error.message);
    else if (ready) view.onShown();
  });
  useEffect(() => report(), [error, ready]);
  return both;
}

export function VersionProblems({ both }: { both: (Preview | null)[] }): ReactElement[] {
  return both.flatMap((preview, age) => {
    const problem = preview?.problems[0]?.message ?? (preview?.truncated ? "Only its start is shown." : undefined);
    return problem ? [<Notice key={age} tone="warning">{`${VERSION_LABELS[age]}: ${showText(problem)}`}</Notice>] : [];
  });
}
