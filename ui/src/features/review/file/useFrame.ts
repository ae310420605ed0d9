import { useCallback, useEffect, useRef, useState, type RefObject } from "react";

/** In pixels. No frame is taller than the screen, whatever these say. */
const SMALLEST = 200;
/** For an image or a page, which takes what room it is given. */
const ROOMY = 640;
const TALLEST = 4000;

/**
 * The height of a view that scrolls by itself. It grows until the view has nothing to scroll, and never shrinks, so
 * that deciding a row moves no button. `view` is null while the file has no frame.
 */
export function useFrame(
  section: RefObject<HTMLElement | null>,
  view: string | null,
  former: number | undefined,
): { height: number | undefined; onShown: () => void } {
  const [fitted, setFitted] = useState({ view, height: (view !== null && former) || SMALLEST });
  if (fitted.view !== view) setFitted({ view, height: SMALLEST });
  const isShown = useRef(false);

  const fit = useCallback(() => {
    const frame = section.current;
    if (!frame) return;
    const scrollers = [...frame.querySelectorAll("[data-scroller]")];
    const lack = Math.max(0, ...scrollers.map((each) => each.scrollHeight - each.clientHeight));
    const isFluid = isShown.current && !frame.querySelector("[data-natural] [data-scroller]");
    const wanted = Math.min(TALLEST, isFluid ? ROOMY : lack > 0 ? frame.offsetHeight + lack : 0);
    setFitted((last) => (wanted > last.height ? { ...last, height: wanted } : last));
  }, [section]);

  useEffect(() => {
    const frame = section.current;
    if (view === null || !frame) return;
    let request = requestAnimationFrame(fit);
    const soon = (): void => {
      cancelAnimationFrame(request);
      request = requestAnimationFrame(fit);
    };
    const observer = new MutationObserver(soon);
    observer.observe(frame, { childList: true, subtree: true, attributeFilter: ["style"] });
    frame.addEventListener("load", soon, true);
    return () => {
      isShown.current = false;
      cancelAnimationFrame(request);
      observer.disconnect();
      frame.removeEventListener("load", soon, true);
    };
  }, [section, view, fit]);

  const onShown = (): void => {
    isShown.current = true;
    requestAnimationFrame(fit);
  };
  return { height: view === null ? undefined : fitted.height, onShown };
}
