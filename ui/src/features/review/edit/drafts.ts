import { create } from "zustand";
import type { FileDiff, OsText, SessionId } from "../../../host";
import { toast } from "../../../shared";
import { showPath } from "../../../shared/text";
import type { Span } from "../../../shared/wordMarks";
import { homes } from "../comments/Movable";
import type { Lines } from "../diff/lines";
import { PreparedDiff } from "../diff/PreparedDiff";
import { currentLine } from "../file/place";
import { isLinesView, viewsOf } from "../file/views";
import type { ReviewModel } from "../state/model";
import type { OpenFile } from "../state/state";
import { currentStop } from "../state/stops";
import { NOT_READ } from "../wording";

/** Some lines of a file, as they are being edited. It lasts until it is saved or given up. */
export interface Edit {
  id: number;
  path: OsText;
  /** Of the file, when it held `original` at `span`. */
  version: string;
  span: Span;
  original: string[];
  /** Changes with each key, so it is not state. Lines end in LF, but for the last. */
  text: string;
  /** The line that the caret starts on, counted within the edit, until it has taken the keyboard. With -1 it stays. */
  caret: number | null;
}

/** Unchanged lines that are editable on each side of a change. */
const AROUND = { change: 3, line: 10 };
/** Of a longer change, the start is edited. A right click edits any other part. */
const MOST_LINES = 400;

export const useEdits = create<Record<SessionId, Edit | undefined>>(() => ({}));

let lastId = 0;

export const editorHome = homes();

/** The lines of this diff that the editor stands for. Once the file has moved on it stands for none. */
export function useEditedSpan({ session, scope }: ReviewModel, { path, version }: FileDiff): Span | undefined {
  return useEdits(({ [session]: edit }) =>
    !scope && edit?.path === path && edit.version === version ? edit.span : undefined,
  );
}

export function isChanged({ text, original }: Edit): boolean {
  return text !== original.join("\n");
}

export function hasUnsavedEdit(session: SessionId): boolean {
  const edit = useEdits.getState()[session];
  return edit !== undefined && isChanged(edit);
}

export function whyNotEditable(model: ReviewModel, { diff }: OpenFile): string | null {
  if (model.scope) return "The past cannot be edited. Escape goes back to what is to review.";
  if (!diff) return NOT_READ;
  if (diff.new.type === "absent") return "This file is gone, so there is nothing to edit.";
  return diff.new.type === "text" && diff.version ? null : "Only text can be edited here. O opens it in your editor.";
}

/** Edits the current change or, in a file that has none, around the line that the reader is at. */
export function editCurrent(model: ReviewModel): void {
  const parts = model.state.file?.targetLine ? [] : (currentStop(model.state)?.parts ?? []);
  const [first, last] = [parts[0], parts.at(-1)];
  const index = (currentLine(model) ?? 1) - 1;
  if (!first || !last || model.navigator) startEdit(model, [index, index + 1]);
  else startEdit(model, [first.new_index, last.new_index + last.new_lines], AROUND.change);
}

/** Edits these lines of the current file, and some around them. */
export function startEdit(model: ReviewModel, [from, to]: Span, around = AROUND.line): void {
  const {
    session,
    state: { file, views },
  } = model;
  const open = useEdits.getState()[session];
  if (open && isChanged(open)) {
    useEdits.setState({ [session]: { ...open, caret: -1 } });
    return toast(`Your edit of ${showPath(open.path)} is still open. Save or cancel it first.`);
  }
  const whyNot = file && whyNotEditable(model, file);
  if (whyNot) return toast(whyNot);
  if (!file?.diff?.version) return;
  const { path, version } = file.diff;
  const view = viewsOf(file.diff, views, file).current;
  if (!isLinesView(view) && view !== "text") model.showAsText(path);
  model.setOpenings(path, { isClosed: false });

  const lines = PreparedDiff.of(file.diff).sides.new;
  const start = Math.max(0, Math.min(from, lines.length) - around);
  const end = Math.min(lines.length, to + around, start + MOST_LINES);
  const original = lines.texts(start, end - start);
  const edit: Edit = {
    id: ++lastId,
    path,
    version,
    span: [start, end],
    original,
    text: original.join("\n"),
    caret: from - start,
  };
  useEdits.setState({ [session]: edit });
}

/** Where the edited lines are in a newer text, if it still has them all, and only once. */
export function findAgain({ original }: Edit, lines: Lines): Span | null {
  const starts: number[] = [];
  for (let start = 0; original.length > 0 && start + original.length <= lines.length && starts.length < 2; start++) {
    if (original.every((line, offset) => lines.text(start + offset) === line)) starts.push(start);
  }
  const [start] = starts;
  return start !== undefined && starts.length === 1 ? [start, start + original.length] : null;
}
