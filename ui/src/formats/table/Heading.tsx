import { ArrowDown, ArrowUp } from "lucide-react";
import { useRef, type PointerEvent, type ReactElement } from "react";
import type { PagedColumn, RowSort } from "../../host";
import { nameOf } from "../paged/columns";
import styles from "./Grid.module.css";

const SORTED_AS = { number: "as numbers", date: "as dates", text: "as text" };

interface Props {
  column: PagedColumn | undefined;
  index: number;
  left: number;
  width: number;
  sort: RowSort | null;
  unsortable: string | null;
  onSort: () => void;
  /** With no width, the column fits its cells again. */
  onResize: (width?: number) => void;
}

export function Heading({ column, index, left, width, sort, unsortable, onSort, onResize }: Props): ReactElement {
  const name = nameOf(column, index);
  const kind = column?.kind ?? "text";
  const direction = sort?.column === index ? (sort.descending ? "descending" : "ascending") : undefined;
  const Arrow = sort?.descending ? ArrowDown : ArrowUp;
  /** Where the pointer would be at a width of nothing. */
  const origin = useRef<number | null>(null);
  const grab = (event: PointerEvent): void => {
    origin.current = event.clientX - width;
    event.currentTarget.setPointerCapture(event.pointerId);
  };
  return (
    <div
      role="columnheader"
      aria-colindex={index + 1}
      aria-sort={direction}
      data-type={kind}
      title={unsortable ? name : `Sort by ${name}, ${SORTED_AS[kind]}`}
      className={styles.heading}
      style={{ left, width }}
      onClick={onSort}
    >
      <span>{name}</span>
      {direction && <Arrow size={12} />}
      <div
        data-edge
        title="Drag to resize, or double-click to fit"
        className={styles.edge}
        onPointerDown={grab}
        onPointerMove={({ clientX }) => origin.current !== null && onResize(clientX - origin.current)}
        onLostPointerCapture={() => (origin.current = null)}
        onClick={(event) => event.stopPropagation()}
        onDoubleClick={() => onResize()}
      />
    </div>
  );
}
