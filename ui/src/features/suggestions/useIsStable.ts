import { useEffect, useState, type RefObject } from "react";

/** Longer than a double click, and than a person takes to notice a change and hold back. */
const STEADY_MS = 700;

/** False for a moment after the element has appeared or moved, or `content` has changed. */
export function useIsStable(element: RefObject<HTMLElement | null>, content: string): boolean {
  const [top, setTop] = useState<number>();
  const [steady, setSteady] = useState<string>();
  const now = `${top} ${content}`;
  useEffect(() => {
    // It cannot move in its column unless a neighbour changes size.
    const observer = new ResizeObserver(() => setTop(element.current?.getBoundingClientRect().top));
    for (const neighbour of element.current?.parentElement?.children ?? []) observer.observe(neighbour);
    return () => observer.disconnect();
  }, [element]);
  useEffect(() => {
    const timer = setTimeout(() => setSteady(now), STEADY_MS);
    return () => {
      clearTimeout(timer);
      setSteady(undefined);
    };
  }, [now]);
  return steady === now;
}
