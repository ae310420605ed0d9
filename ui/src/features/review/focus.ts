export const PANE_ID = "review";

export function focusReview(): void {
  document.getElementById(PANE_ID)?.focus({ preventScroll: true });
}

/**
 * A control that is removed or disabled while it has the focus takes the keys with it, and sends no event. This hands
 * the focus to the nearest thing around it that takes keys.
 */
export function recoverFocus(pane: HTMLElement): () => void {
  let holders: HTMLElement[] = [];
  const isUsable = (element: HTMLElement): boolean => element.isConnected && !element.matches(":disabled");
  const observer = new MutationObserver(() => {
    const [holder] = holders;
    const active = document.activeElement;
    if (holder && isUsable(holder) && active === holder) return;
    observer.disconnect();
    if (holder && !isUsable(holder) && (active === holder || active === document.body)) {
      holders.find(isUsable)?.focus({ preventScroll: true });
    }
  });
  const onFocus = ({ target }: FocusEvent): void => {
    holders = [];
    for (let at = target as HTMLElement | null; at && pane.contains(at); at = at.parentElement) {
      if (at === target || at.hasAttribute("tabindex")) holders.push(at);
    }
    if (target !== pane) observer.observe(pane, { childList: true, subtree: true, attributeFilter: ["disabled"] });
  };
  pane.addEventListener("focusin", onFocus);
  return () => {
    pane.removeEventListener("focusin", onFocus);
    observer.disconnect();
  };
}
