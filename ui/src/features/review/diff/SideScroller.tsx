import { useEffect, useMemo, useRef, type ReactElement, type RefObject } from "react";
import styles from "./Diff.module.css";
import type { Sides } from "./lines";
import { LONG_LINE } from "../../../shared/highlight/pieces";

interface Props {
  sides: Sides;
  split: boolean;
  rows: RefObject<HTMLElement | null>;
}

/** Moves unwrapped lines sideways together, while their numbers and the headers stay. */
export function SideScroller({ sides, split, rows }: Props): ReactElement {
  const bar = useRef<HTMLDivElement>(null);
  const columns = useMemo(() => Math.max(widest(sides.old.source), widest(sides.new.source)), [sides]);
  useEffect(() => {
    const [list, own] = [rows.current, bar.current];
    if (!list || !own) return;
    const follow = (): void => list.style.setProperty("--shift", `${own.scrollLeft}px`);
    const turn = ({ deltaX }: WheelEvent): void => own.scrollBy({ left: deltaX });
    follow();
    own.addEventListener("scroll", follow);
    list.addEventListener("wheel", turn, { passive: true });
    return () => list.removeEventListener("wheel", turn);
  }, [rows]);
  return (
    <div ref={bar} className={styles.sideways} data-sideways>
      <div style={{ width: `calc(${columns}ch + 2 * var(--digits) * 1ch + 80px + ${split ? 50 : 0}%)` }} />
    </div>
  );
}

/** In columns, with room to spare for tabs and wide characters. */
function widest(text: string): number {
  let most = 0;
  let width = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    width = code === 10 ? 0 : width + (code === 9 ? 4 : code >= 0x1100 ? 2 : 1);
    most = Math.max(most, width);
  }
  return Math.min(most, 20 * LONG_LINE);
}
