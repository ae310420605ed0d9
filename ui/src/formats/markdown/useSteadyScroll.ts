import { useLayoutEffect, useRef, type RefObject } from "react";

/**
 * Keeps the block at the top of a scroller in place when those above it change, as `overflow-anchor` does in other
 * browsers. Call the result on each scroll.
 */
export function useSteadyScroll(scroller: RefObject<HTMLElement | null>): () => void {
  const held = useRef<{ block: HTMLElement; top: number }[]>([]);
  const hold = (): void => {
    const view = scroller.current;
    // At the very top, what is added above should show.
    const blocks = view?.scrollTop ? [...view.querySelectorAll<HTMLElement>("[data-index]")] : [];
    const fromTop = blocks.filter((block) => block.offsetTop + block.offsetHeight > (view?.scrollTop ?? 0));
    // Several, since the first may be the one that changes.
    held.current = fromTop.slice(0, 5).map((block) => ({ block, top: block.offsetTop }));
  };
  useLayoutEffect(() => {
    const kept = held.current.find(({ block }) => block.isConnected);
    const moved = kept ? kept.block.offsetTop - kept.top : 0;
    if (scroller.current && moved !== 0) scroller.current.scrollTop += moved;
    hold();
  });
  return hold;
}
