import type { ReactElement } from "react";
import type { OsText } from "../engine";
import { useSessions } from "../sessions/store";
import { count, formatBytes, Progress } from "../shared";

export function FirstSnapshot({ folder }: { folder: OsText }): ReactElement {
  const opening = useSessions((state) => state.overview?.opening.find((entry) => entry.folder === folder));
  let text = "Taking the first snapshot…";
  let done: number | null = null;
  if (opening?.saved === null) {
    text = `Counting: ${count(opening.files, "file")}, ${formatBytes(opening.bytes)}`;
  } else if (opening) {
    text = `Protecting ${opening.saved.toLocaleString("en")} of ${count(opening.files, "file")}, ${formatBytes(opening.bytes)}`;
    done = Math.min(1, opening.saved / Math.max(1, opening.files));
  }
  return (
    <>
      {text}
      <Progress label="First snapshot" value={done} />
    </>
  );
}
