import { FileCog } from "lucide-react";
import { useEffect, type ReactElement } from "react";
import type { FileDiff } from "../../../host";
import { Button, count, formatNumber, Notice } from "../../../shared";
import { useSessionReview } from "../state/context";

/** Stands for all the changes of a file that people seldom read, so the keys treat it as one. */
export function Collapsed({
  diff,
  kind,
  isCurrent,
}: {
  diff: FileDiff;
  kind: string;
  isCurrent: boolean;
}): ReactElement {
  const { model, decisions } = useSessionReview();
  useEffect(() => {
    if (!isCurrent) return;
    model.navigator = { step: () => false, decide: (verdict) => decisions.onOpenFile(verdict), anchor: () => null };
    return () => void (model.navigator = null);
  }, [model, decisions, isCurrent]);
  const total = (side: "old_lines" | "new_lines"): number => diff.blocks.reduce((sum, block) => sum + block[side], 0);
  const show = (
    <Button keys={isCurrent ? "E" : undefined} onClick={() => model.expand(diff.path)}>
      Show the changes
    </Button>
  );
  return (
    <Notice icon={FileCog} actions={show}>
      {`${kind}: ${count(total("new_lines"), "line")} added and ${formatNumber(total("old_lines"))} removed.`}
    </Notice>
  );
}
