import { ArrowRightLeft, Check, ClipboardCopy, MessageSquarePlus, Pencil, X } from "lucide-react";
import type { MouseEvent, ReactElement } from "react";
import { copyText } from "../../../data";
import type { FileDiff, Verdict } from "../../../host";
import { ContextMenu, count, type MenuItem } from "../../../shared";
import { startComment } from "../comments/drafts";
import type { Stop } from "../diff/plan";
import { PreparedDiff } from "../diff/PreparedDiff";
import { indexOn, type Row } from "../diff/rows";
import { startEdit, whyNotEditable } from "../edit/drafts";
import { PANE_ID } from "../focus";
import { lineItems } from "../navigate/lineItems";
import { goToSpot } from "../navigate/places";
import { useSessionReview } from "../state/context";
import { hasLinesToChoose, lineOf } from "../state/lineSelection";
import type { OpenFile } from "../state/state";
import { useDecider } from "../timeline/stillPending";
import { rowAnchor } from "./anchors";
import { fileItems } from "./fileCommands";
import { lineOfRow } from "./place";

export interface MenuRequest {
  at: { x: number; y: number };
  row: Row;
  stop: Stop | undefined;
  /** The half of a split row that was clicked. */
  side: "old" | "new";
  selected: string;
  word: string | undefined;
}

export function menuAt({ clientX: x, clientY: y, target }: MouseEvent, row: Row, stop: Stop | undefined): MenuRequest {
  const { startContainer, startOffset = 0 } = document.caretRangeFromPoint(x, y) ?? {};
  const text = startContainer instanceof Text ? startContainer.data : "";
  const word = [...text.matchAll(/[\p{L}\p{N}_$]+/gu)].find((it) => it.index + it[0].length >= startOffset)?.[0];
  const side = target instanceof Element && target.closest("[data-line=removed]") ? "old" : "new";
  return { at: { x, y }, row, stop, side, word, selected: getSelection()?.toString() ?? "" };
}

interface Props {
  request: MenuRequest;
  file: OpenFile;
  diff: FileDiff;
  onClose: () => void;
}

/** What a right click offers. It acts on what was under the pointer, and the engine refuses that if it has changed. */
export function LineMenu({
  request: { at, row, stop, side, selected, word },
  file,
  diff,
  onClose,
}: Props): ReactElement | null {
  const review = useSessionReview();
  const { model, decisions } = review;
  const { path } = diff;
  const decide = useDecider(path, stop);
  const line = row.type === "line" ? row : undefined;
  const index = line ? indexOn(side, line) : null;
  const text = index === null ? "" : PreparedDiff.of(diff).sides[side].text(index);
  const verdicts = (what: string, decide: (verdict: Verdict) => void, keys: string[] = []): MenuItem[] => [
    { label: `Accept ${what}`, icon: Check, keys: keys[0], onSelect: () => decide("accept") },
    { label: `Revert ${what}`, icon: X, keys: keys[1], onSelect: () => decide("revert") },
  ];

  const sections: MenuItem[][] = [];
  if (stop && decide) {
    const { chosen } = model.state;
    const what = chosen?.lines.size
      ? count(chosen.lines.size, "line")
      : stop.type === "fold"
        ? "this group"
        : "this change";
    sections.push(verdicts(what, decide, ["A", "R"]));
    const hunk = stop.hunks.find(({ id }) => id === line?.block?.hunk);
    if (hunk && !model.scope && hasLinesToChoose(hunk) && line?.block && index !== null && !line.edit) {
      const one = { hunk, lines: new Set([lineOf(line.block, side, index)]), anchor: 0, head: null };
      sections.push(verdicts("this line only", (verdict) => decisions.onChange(verdict, path, hunk.id, one)));
    }
  }
  const ends = stop?.label?.type === "fold" ? stop.label.group.kind === "moved" && stop.label.pair : stop?.label?.edit;
  if (stop && ends) {
    const hasArrived = stop.parts.some(({ new_lines }) => new_lines > 0);
    const { path, side, start } = hasArrived ? ends.old : ends.new;
    const label = hasArrived ? "Go to where it came from" : "Go to where it went";
    sections.push([{ label, icon: ArrowRightLeft, onSelect: () => goToSpot(review, { path, side, line: start }) }]);
  }
  if (line) {
    const place = lineOfRow(line) - 1;
    sections.push(
      [
        {
          label: "Comment on this line",
          icon: MessageSquarePlus,
          onSelect: () => startComment(rowAnchor(model, diff, line, side)),
        },
        {
          label: "Edit here",
          icon: Pencil,
          disabled: whyNotEditable(model, file) !== null,
          onSelect: () => startEdit(model, [place, place + 1]),
        },
        {
          label: selected ? "Copy" : "Copy the line",
          icon: ClipboardCopy,
          disabled: !selected && index === null,
          onSelect: () => copyText(selected || text),
        },
      ],
      lineItems(review, {
        path,
        line: side === "new" && index !== null ? index + 1 : null,
        text,
        word,
        version: diff.version,
      }),
    );
  }
  sections.push(fileItems(model.session, path, () => line && lineOfRow(line)));

  const items = sections.filter((each) => each.length > 0).flatMap((each): MenuItem[] => ["separator", ...each]);
  const pane = document.getElementById(PANE_ID);
  return pane && <ContextMenu at={at} from={pane} items={items.slice(1)} onClose={onClose} />;
}
