export const PANE_ID = "review";

export function focusReview(): void {
  document.getElementById(PANE_ID)?.focus({ preventScroll: true });
}
