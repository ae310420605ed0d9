import { savedSession, saveSession } from "../../../data";
import type { OsText } from "../../../host";
import { throttled } from "../../../shared/paced";
import type { Span } from "../../../shared/wordMarks";
import { newScrollAnchor } from "../diff/useScrollAnchor";
import type { ReviewModel } from "./model";
import { NO_OPENINGS, type Openings, type ReviewState } from "./state";

/** Where the reader of a review is. It holds no text of any file, since the window's memory is not encrypted. */
interface Bookmark extends Pick<ReviewState, "tab" | "cursor" | "views" | "unfolded"> {
  listOffsets: ReviewModel["listOffsets"];
  formOffset: number;
  rows: { part: string; index: number; top: number; unfolded: Span[] }[];
  scroll?: { path: OsText; top: number; row?: { index: number; top: number }; openings: Openings };
}

const SAVE_MS = 300;

/** Goes back to where the reader was when the window last closed, and from now on keeps that up to date. */
export function keepBookmark(model: ReviewModel): () => void {
  try {
    const saved = savedSession(model.session).review;
    if ("tab" in saved) resume(model, saved as Bookmark);
  } catch {
    // A damaged one leaves the reader at the start.
  }
  const saveSoon = throttled(() => saveSession(model.session, { review: bookmarkOf(model) }), SAVE_MS);
  model.store.subscribe(saveSoon);
  return saveSoon;
}

function bookmarkOf({ state: { tab, cursor, views, unfolded, openings }, ...model }: ReviewModel): Bookmark {
  const rows = [...model.places].flatMap(([part, { seen, unfolded }]) =>
    seen[0] ? [{ part, index: seen[0].index, top: seen[0].top, unfolded }] : [],
  );
  const { place, listOffsets, formOffset } = model;
  const scroll = place
    ? { path: place.path, top: place.top, row: place.row, openings: openings.get(place.path) ?? NO_OPENINGS }
    : undefined;
  return { tab, cursor, views, unfolded, listOffsets: { ...listOffsets }, formOffset, rows, scroll };
}

function resume(model: ReviewModel, bookmark: Bookmark): void {
  const { tab, cursor, views, unfolded, listOffsets, formOffset, rows, scroll } = bookmark;
  model.store.setState({ views: { ...views }, unfolded: { ...unfolded } });
  model.showTab(tab === "files" ? tab : "changes");
  Object.assign(model.listOffsets, listOffsets);
  if (!cursor) return;
  model.go(cursor);
  model.formOffset = formOffset;
  for (const { part, index, top, unfolded } of rows) {
    const seen = [{ index, top, content: null }];
    model.places.set(part, { ...newScrollAnchor(), seen, unfolded: [...unfolded], reveal: model.state.reveal });
  }
  if (!scroll) return;
  const { path, top, row, openings } = scroll;
  model.setOpenings(path, { ...openings, unfolded: [...openings.unfolded], folds: { ...openings.folds } });
  model.place = { path, top: Number(top) || 0, row, seen: [] };
  model.met.reveal = model.state.reveal;
}
