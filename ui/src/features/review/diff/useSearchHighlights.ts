import { useLayoutEffect, type RefObject } from "react";
import { literalPattern } from "../../../shared/literalPattern";

const NAME = "found";

/** Paints the query wherever it shows, across the borders of colours and changed words. */
export function useSearchHighlights(scroller: RefObject<HTMLElement | null>, query: string): void {
  useLayoutEffect(() => {
    if (query === "" || !scroller.current) return;
    const pattern = literalPattern(query, "g");
    const ranges = [...scroller.current.querySelectorAll("code")].flatMap((line) => rangesIn(line, pattern));
    CSS.highlights.set(NAME, new Highlight(...ranges));
    return () => void CSS.highlights.delete(NAME);
  });
}

function rangesIn(line: Element, pattern: RegExp): Range[] {
  const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
  let start = 0;
  texts.nextNode();
  const reach = (offset: number): [Node, number] => {
    for (let length; offset > start + (length = texts.currentNode.nodeValue?.length ?? 0) && texts.nextNode();) {
      start += length;
    }
    return [texts.currentNode, offset - start];
  };
  return [...line.textContent.matchAll(pattern)].map((match) => {
    const range = new Range();
    range.setStart(...reach(match.index));
    range.setEnd(...reach(match.index + match[0].length));
    return range;
  });
}
