import { useSavedState } from "../../../data";
import { PANE_ID } from "../focus";
import type { ReviewModel } from "../state/model";

export function toggleWrap(): void {
  useSavedState.setState(({ wrapLines }) => ({ wrapLines: !wrapLines }));
}

/** Goes to the current view's own search, or opens the one for lines. */
export function startFinding(model: ReviewModel): void {
  const field = document.querySelector<HTMLInputElement>(`#${PANE_ID} [data-current-file] [role=searchbox]`);
  if (!field) return model.find("");
  field.focus();
  field.select();
}
