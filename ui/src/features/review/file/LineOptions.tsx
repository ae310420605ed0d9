import { SlidersHorizontal } from "lucide-react";
import type { ReactElement } from "react";
import { useSavedState } from "../../../data";
import { IconButton, Menu } from "../../../shared";
import { PANE_ID } from "../focus";
import { useReview, useSessionReview } from "../state/context";
import type { ReviewModel } from "../state/model";

export function toggleWrap(): void {
  useSavedState.setState(({ wrapLines }) => ({ wrapLines: !wrapLines }));
}

/** Goes to the open view's own search, or opens the one for lines. */
export function startFinding(model: ReviewModel): void {
  const field = document.querySelector<HTMLInputElement>(`#${PANE_ID} [aria-label="Open file"] [role=searchbox]`);
  if (!field) return model.find("");
  field.focus();
  field.select();
}

export function LineOptions(): ReactElement {
  const { model } = useSessionReview();
  const wraps = useSavedState((saved) => saved.wrapLines);
  const ignores = useReview((state) => state.ignoreSpacing);
  return (
    <Menu
      align="end"
      trigger={<IconButton icon={SlidersHorizontal} label="Find, wrap and white space" />}
      items={[
        { label: "Find", keys: "/", onSelect: () => startFinding(model) },
        { label: "Wrap long lines", keys: "W", checked: wraps, onSelect: toggleWrap },
        { label: "Ignore white space", keys: "I", checked: ignores, onSelect: () => model.toggleSpacing() },
      ]}
    />
  );
}
