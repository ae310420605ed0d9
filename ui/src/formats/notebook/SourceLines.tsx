import { useMemo, type ReactElement } from "react";
import type { PatchLine } from "../../host";
import { TokenLine } from "../../shared/highlight";
import { piecesOf } from "../../shared/highlight/pieces";
import { showLines } from "../../shared/text";
import { wordMarks, type Span } from "../../shared/wordMarks";
import { useTokens } from "../parts/useTokens";
import styles from "./Notebook.module.css";

/** A cell's source, with the lines and words that changed. */
export function SourceLines({ lines, language }: { lines: PatchLine[]; language: string }): ReactElement {
  const shown = useMemo(() => lines.map((line) => ({ ...line, text: showLines(line.text) })), [lines]);
  const marks = useMemo(() => marksOf(shown), [shown]);
  const [was, is] = (["added", "removed"] as const).map((other) =>
    shown.flatMap(({ kind, text }) => (kind === other || kind === "note" ? [] : [text])).join("\n"),
  );
  const [old, now] = [useTokens(was ?? "", language), useTokens(is ?? "", language)];
  return (
    <pre tabIndex={0} className={styles.lines}>
      {shown.map((line, index) => {
        const tokens = line.new !== null ? now?.[line.new - 1] : old?.[(line.old ?? 0) - 1];
        return (
          <div key={index} data-kind={line.kind}>
            <span>
              {piecesOf(line.text, tokens, marks.get(index) ?? [], true).map(
                (piece, at) =>
                  piece.type === "text" && (
                    <span key={at} data-word={piece.marked || undefined}>
                      <TokenLine tokens={piece.tokens} />
                    </span>
                  ),
              )}
            </span>
          </div>
        );
      })}
    </pre>
  );
}

/** Each removed line is held against the added line at its place in the run that follows. */
function marksOf(lines: PatchLine[]): Map<number, Span[]> {
  const marks = new Map<number, Span[]>();
  let waiting: number[] = [];
  lines.forEach(({ kind, text }, index) => {
    if (kind === "removed") return void waiting.push(index);
    if (kind !== "added") return void (waiting = []);
    const partner = waiting.shift();
    if (partner === undefined) return;
    const found = wordMarks(lines[partner]?.text ?? "", text);
    marks.set(partner, found.old).set(index, found.new);
  });
  return marks;
}
