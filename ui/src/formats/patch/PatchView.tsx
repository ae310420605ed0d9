import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ChevronRight, ChevronsDownUp, ChevronsUpDown } from "lucide-react";
import { useCallback, useMemo, useRef, useState, type ReactElement } from "react";
import type { PatchedFile, PatchLine } from "../../host";
import { count, formatNumber, IconButton, Pill } from "../../shared";
import { TokenLine } from "../../shared/highlight";
import { showText } from "../../shared/text";
import parts from "../parts/parts.module.css";
import { clip, MAX_SHOWN, showWithTabs } from "../parts/SearchedText";
import { useTokens } from "../parts/useTokens";
import { toBlocks, type Block } from "./blocks";
import styles from "./Patch.module.css";

const LINE_HEIGHT = 20;
const HEADING_HEIGHT = 32;
const SIGNS = { added: "+", removed: "−", context: " ", note: " " };

export function PatchView({ files }: { files: PatchedFile[] }): ReactElement {
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const blocks = useMemo(() => toBlocks(files, closed), [files, closed]);
  const { longest, digits } = useMemo(() => extent(files), [files]);

  const scroller = useRef<HTMLDivElement>(null);
  const fileAbove = (index: number): number => blocks.findLastIndex(({ type }, at) => at <= index && type === "file");
  const list = useVirtualizer({
    count: blocks.length,
    getScrollElement: () => scroller.current,
    // A new function makes the list measure again, which new blocks need.
    getItemKey: useCallback((index: number) => blocks[index]?.key ?? index, [blocks]),
    estimateSize: (index) => heightOf(blocks[index]),
    overscan: 2,
    // The heading of the file at the top stays in sight.
    rangeExtractor: (range) => {
      const indexes = new Set([Math.max(0, fileAbove(range.startIndex)), ...defaultRangeExtractor(range)]);
      return [...indexes].sort((a, b) => a - b);
    },
  });
  const items = list.getVirtualItems();
  const pinned = fileAbove(list.range?.startIndex ?? 0);

  const toggle = (key: string, start: number): void => {
    setClosed(new Set(closed.has(key) ? [...closed].filter((other) => other !== key) : [...closed, key]));
    if (scroller.current && start < scroller.current.scrollTop) scroller.current.scrollTop = start;
  };
  const closeAll = (): void => setClosed(new Set(blocks.filter(({ type }) => type === "file").map(({ key }) => key)));
  const total = (side: "added" | "removed"): number => files.reduce((sum, file) => sum + file[side], 0);

  return (
    <div className={parts.frame}>
      <div className={parts.toolbar}>
        {count(files.length, "file")}
        <Counts added={total("added")} removed={total("removed")} />
        <span className={parts.end}>
          <IconButton icon={ChevronsUpDown} label="Expand all" onClick={() => setClosed(new Set())} />
          <IconButton icon={ChevronsDownUp} label="Collapse all" onClick={closeAll} />
        </span>
      </div>
      <div ref={scroller} data-scroller role="region" aria-label="Patch" tabIndex={0} className={parts.scroller}>
        <div className={parts.rows} style={{ height: list.getTotalSize(), width: `${longest + 2 * digits + 9}ch` }}>
          {items.map(({ index, key, start, size }) => {
            const block = blocks[index];
            if (!block) return null;
            const stuck = index === pinned;
            const place = { top: stuck ? 0 : start, height: size };
            return (
              <div key={key} className={clsx(styles.block, styles[block.type], stuck && styles.stuck)} style={place}>
                {block.type === "subject" && <h2>{showText(clip(block.text))}</h2>}
                {block.type === "file" && (
                  <FileHeading
                    file={block.file}
                    open={!closed.has(block.key)}
                    onToggle={() => toggle(block.key, start)}
                  />
                )}
                {block.type === "lines" && <Lines lines={block.lines} path={block.path} digits={digits} />}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

interface HeadingProps {
  file: PatchedFile;
  open: boolean;
  onToggle: () => void;
}

function FileHeading({ file, open, onToggle }: HeadingProps): ReactElement {
  return (
    <button type="button" aria-expanded={open} onClick={onToggle}>
      <ChevronRight size={13} visibility={file.lines.length === 0 ? "hidden" : undefined} />
      <b>{showText(clip(file.old_path === null ? file.path : `${file.old_path} → ${file.path}`))}</b>
      {file.notes.map((note, index) => (
        <Pill key={index}>{showText(clip(note))}</Pill>
      ))}
      <Counts added={file.added} removed={file.removed} />
    </button>
  );
}

function Counts({ added, removed }: { added: number; removed: number }): ReactElement {
  return (
    <span className={styles.counts}>
      {added > 0 && <ins>+{formatNumber(added)}</ins>}
      {removed > 0 && <del>−{formatNumber(removed)}</del>}
    </span>
  );
}

function Lines({ lines, path, digits }: { lines: PatchLine[]; path: string; digits: number }): ReactElement[] {
  const texts = useMemo(() => lines.map(({ text }) => showWithTabs(clip(text))), [lines]);
  const tokens = useTokens(texts.map((text, index) => (lines[index]?.kind === "note" ? "" : text)).join("\n"), path);
  return lines.map((line, index) => {
    const colored = line.kind === "note" ? undefined : tokens?.[index];
    return (
      <div key={index} className={styles.line} data-kind={line.kind}>
        {[line.old, line.new].map((number, side) => (
          <span key={side} className={parts.number} style={{ width: `${digits + 2}ch` }}>
            {number}
          </span>
        ))}
        <span className={styles.sign}>{SIGNS[line.kind]}</span>
        <span>{colored ? <TokenLine tokens={colored} /> : texts[index]}</span>
      </div>
    );
  });
}

function heightOf(block: Block | undefined): number {
  return block?.type === "lines" ? block.lines.length * LINE_HEIGHT : HEADING_HEIGHT;
}

function extent(files: PatchedFile[]): { longest: number; digits: number } {
  let [longest, highest] = [0, 0];
  for (const line of files.flatMap((file) => file.lines)) {
    longest = Math.max(longest, line.text.length);
    highest = Math.max(highest, line.old ?? 0, line.new ?? 0);
  }
  return { longest: Math.min(longest, MAX_SHOWN), digits: String(highest).length };
}
