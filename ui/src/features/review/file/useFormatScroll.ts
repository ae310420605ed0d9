import { useEffect, useRef, type RefObject, type UIEvent } from "react";
import type { ReviewModel } from "../state/model";

/** A view has this long to grow as tall as it was. */
const PATIENCE_MS = 5000;
/** Blocks that are drawn at the new place correct their guessed heights for a few frames, which moves the view. */
const SETTLING_FRAMES = 8;

/** Brings the current file's own view back to where it was scrolled, once it is tall enough. */
export function useFormatScroll(
  model: ReviewModel,
  isCurrent: boolean,
): {
  ref: RefObject<HTMLDivElement | null>;
  onScrollCapture: (event: UIEvent) => void;
} {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const [holder, offset] = [ref.current, model.formOffset];
    if (!holder || offset === 0 || !isCurrent) return;
    const deadline = performance.now() + PATIENCE_MS;
    let frame = requestAnimationFrame(function restore(now) {
      if (now > deadline || model.formOffset !== offset) return;
      const reaches = (element: Element): boolean =>
        element.scrollHeight - element.clientHeight >= offset - 1 && isMain(element, holder);
      const scroller = underMiddle(holder).find(reaches);
      // While a view is still being drawn, part of its height is a guess.
      if (scroller && scroller.getAttribute("aria-busy") !== "true") settle(scroller, SETTLING_FRAMES);
      else frame = requestAnimationFrame(restore);
    });
    function settle(scroller: Element, frames: number): void {
      scroller.scrollTop = offset;
      if (frames > 0) frame = requestAnimationFrame(() => settle(scroller, frames - 1));
    }
    return () => cancelAnimationFrame(frame);
  }, [model, isCurrent]);

  const onScrollCapture = ({ target, currentTarget }: UIEvent): void => {
    if (isCurrent && target instanceof Element && isMain(target, currentTarget)) model.formOffset = target.scrollTop;
  };
  return { ref, onScrollCapture };
}

function underMiddle(holder: Element): Element[] {
  const { left, width, top, height } = holder.getBoundingClientRect();
  return document.elementsFromPoint(left + width / 2, top + height / 2).filter((element) => holder.contains(element));
}

/** Not an outline at its side, nor a code block that scrolls sideways. */
function isMain(element: Element, holder: Element): boolean {
  const { clientWidth, clientHeight, scrollHeight } = element;
  const isLarge = clientWidth > holder.clientWidth / 2 && clientHeight > holder.clientHeight / 3;
  return isLarge && scrollHeight > clientHeight && /auto|scroll/.test(getComputedStyle(element).overflowY);
}
