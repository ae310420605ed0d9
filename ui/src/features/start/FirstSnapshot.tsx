import type { ReactElement } from "react";
import { useSessions } from "../../data";
import type { OsText } from "../../host";
import { count, formatBytes, formatNumber, Progress } from "../../shared";

/** Storing a file costs about as much as this many more bytes of it. */
const FILE_COST = 16 << 10;

export function FirstSnapshot({ folder }: { folder: OsText }): ReactElement {
  const opening = useSessions((state) => state.listing?.opening.find((entry) => entry.folder === folder));
  let text = "Taking the first snapshot…";
  let done: number | null = null;
  if (opening?.saved === null) {
    text = `Counting: ${count(opening.files, "file")}, ${formatBytes(opening.bytes)}`;
  } else if (opening) {
    text = `Protecting ${formatNumber(opening.saved)} of ${count(opening.files, "file")}, ${formatBytes(opening.bytes)}`;
    const [saved, all] = [opening.saved * FILE_COST + opening.saved_bytes, opening.files * FILE_COST + opening.bytes];
    done = Math.min(1, saved / Math.max(1, all));
  }
  return (
    <>
      {text}
      <Progress label="First snapshot" value={done} />
    </>
  );
}
