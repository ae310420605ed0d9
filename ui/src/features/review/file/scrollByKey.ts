const STEP = 60;

/**
 * Scrolls the current file's own view as far as it goes, and then the files. Home and End stay within the current file.
 * False for a key that does not scroll.
 */
export function scrollByKey(pane: Element, keys: string): boolean {
  const file = pane.querySelector("[data-current-file]");
  const all = pane.querySelector("[data-files]");
  if (!all) return false;
  const [box, view] = [file?.getBoundingClientRect(), all.getBoundingClientRect()];
  const distanceIn = ({ clientHeight, scrollHeight }: Element, isAll: boolean): number | undefined => {
    const page = clientHeight * 0.85;
    const end = isAll ? Math.max(0, (box?.bottom ?? 0) - view.bottom) : scrollHeight;
    const home = isAll ? Math.min(0, (box?.top ?? 0) - view.top) : -scrollHeight;
    const steps = { ArrowDown: STEP, ArrowUp: -STEP, PageDown: page, PageUp: -page, " ": page, "Shift+ ": -page };
    return { ...steps, End: end, Home: home }[keys];
  };
  if (distanceIn(all, true) === undefined) return false;

  const isInSight = box && box.top >= view.top - 1 && box.bottom <= view.bottom + 2;
  for (const scroller of [...((isInSight && file?.querySelectorAll("[data-scroller]")) || []), all]) {
    const before = scroller.scrollTop;
    scroller.scrollTop += distanceIn(scroller, scroller === all) ?? 0;
    if (scroller.scrollTop !== before) break;
  }
  return true;
}
