import { useVirtualizer, type Virtualizer } from "@tanstack/react-virtual";
import { useRef, type RefObject } from "react";

type List = Virtualizer<HTMLDivElement, Element>;

/** Virtualises rows of one height. Give the ref to the element that scrolls. */
export function useFixedHeightRows(
  count: number,
  height: number,
  options: Partial<List["options"]>,
): [List, RefObject<HTMLDivElement | null>] {
  const ref = useRef<HTMLDivElement>(null);
  return [useVirtualizer({ count, getScrollElement: () => ref.current, estimateSize: () => height, ...options }), ref];
}
