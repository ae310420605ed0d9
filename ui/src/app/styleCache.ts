const AT_MOST_EVERY_MS = 60_000;
/** Styling the whole page again takes a few frames, so it waits until the user has likely stopped. */
const PAUSE_MS = 1500;

/**
 * WebKit keeps every style that it works out, under the address of the CSS variables that the element inherited. Each
 * file that is opened, or scrolled sideways, brings new addresses, and the old styles are never used or dropped again.
 * Replacing a style sheet empties that cache. This does so now and then, and only while the window is in use.
 */
export function limitStyleCache(): void {
  const sheet = document.head.appendChild(document.createElement("style"));
  let emptiedAt = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function empty(): void {
    emptiedAt = performance.now();
    // WebKit ignores a sheet with no rule.
    sheet.textContent = `#nothing-${Math.round(emptiedAt)} {}`;
  }

  function emptyAtNextPause(): void {
    clearTimeout(timer);

    if (performance.now() - emptiedAt >= AT_MOST_EVERY_MS) timer = setTimeout(empty, PAUSE_MS);
  }

  empty();
  for (const type of ["click", "keydown", "wheel"]) {
    window.addEventListener(type, emptyAtNextPause, { capture: true, passive: true });
  }
}
