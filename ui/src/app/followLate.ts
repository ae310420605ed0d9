/** After the last change of size. */
const SETTLED_MS = 300;
/** Between one child and the next, so that a key never waits for more than one. */
const STEP_MS = 60;

/**
 * Gives each child its parent's size once that has settled, one child at a time. Laying them all out at
 * every step of a drag would take ten times as long.
 */
export function followLate(parent: HTMLElement): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;

  function step([child, ...rest]: Element[]): void {
    const { width, height } = parent.getBoundingClientRect();
    // A column that is folded away has no size.
    if (!(child instanceof HTMLElement) || width === 0) return;
    Object.assign(child.style, { width: `${width}px`, height: `${height}px` });
    timer = setTimeout(() => step(rest), STEP_MS);
  }

  function whenSettled(): void {
    clearTimeout(timer);
    timer = setTimeout(() => step([...parent.children]), SETTLED_MS);
  }

  const [resizes, additions] = [new ResizeObserver(whenSettled), new MutationObserver(whenSettled)];
  resizes.observe(parent);
  additions.observe(parent, { childList: true });
  return () => {
    clearTimeout(timer);
    resizes.disconnect();
    additions.disconnect();
  };
}
