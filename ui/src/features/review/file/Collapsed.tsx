import { FileCog } from "lucide-react";
import { useEffect, type ReactElement } from "react";
import type { FileDiff } from "../../../host";
import { Button, count, EmptyState, formatNumber } from "../../../shared";
import { useSessionReview } from "../state/context";

/** Stands for all the changes of a file that people seldom read, so the keys treat it as one. */
export function Collapsed({ diff, kind }: { diff: FileDiff; kind: string }): ReactElement {
  const { model, decisions } = useSessionReview();
  useEffect(() => {
    model.navigator = { step: () => false, decide: (verdict) => decisions.onOpenFile(verdict), anchor: () => null };
    return () => void (model.navigator = null);
  }, [model, decisions]);
  const total = (side: "old_lines" | "new_lines"): number => diff.blocks.reduce((sum, block) => sum + block[side], 0);
  const show = (
    <Button keys="E" onClick={() => model.expand()}>
      Show the changes
    </Button>
  );
  return (
    <EmptyState icon={FileCog} title={kind} actions={show}>
      {`${count(total("new_lines"), "line")} added and ${formatNumber(total("old_lines"))} removed.`}
    </EmptyState>
  );
}
