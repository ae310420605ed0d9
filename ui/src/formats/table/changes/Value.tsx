import type { ReactElement } from "react";
import { clip, showWithTabs } from "../../parts/SearchedText";

/** A cell on one line, after what it was if it has changed. */
export function Value({ old, text }: { old?: string; text: string }): ReactElement {
  if (old === undefined) return <span>{oneLine(text)}</span>;
  return (
    <>
      <del>{oneLine(old)}</del>
      <ins>{oneLine(text)}</ins>
    </>
  );
}

function oneLine(text: string): string {
  return showWithTabs(clip(text).replace(/\r?\n/g, "↵"));
}
