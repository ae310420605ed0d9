import type { PatchedFile, PatchLine } from "../../host";
import { keyMaker } from "../parts/keyMaker";

export type Block = { key: string } & (
  | { type: "subject"; text: string }
  | { type: "file"; file: PatchedFile }
  | { type: "lines"; path: string; lines: PatchLine[] }
);

/** Lines are drawn and coloured in runs of at most this many, which never span two hunks. */
const RUN = 40;

/** `closed` holds the keys of file blocks. */
export function toBlocks(files: PatchedFile[], closed: ReadonlySet<string>): Block[] {
  const blocks: Block[] = [];
  // A series of mails may patch one file several times.
  const unique = keyMaker();
  for (const file of files) {
    const key = unique(file.path);
    if (file.subject !== null) blocks.push({ key: `subject/${key}`, type: "subject", text: file.subject });
    blocks.push({ key, type: "file", file });
    if (closed.has(key)) continue;
    let lines: PatchLine[] = [];
    file.lines.forEach((line, index) => {
      if (index === 0 || lines.length === RUN || line.kind === "note") {
        lines = [];
        blocks.push({ key: `${index}/${key}`, type: "lines", path: file.path, lines });
      }
      lines.push(line);
    });
  }
  return blocks;
}
