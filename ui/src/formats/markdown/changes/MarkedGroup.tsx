import { memo, useContext, useMemo, type ReactElement, type ReactNode } from "react";
import { parseHtml } from "../blocks";
import { draw, drawInside } from "../Content";
import { LinkTargetsContext } from "../linkTargets";
import { isRow, type Group, type Piece } from "./layout";
import styles from "./Marked.module.css";

interface Props {
  group: Group;
  current: string | undefined;
  /** The buttons that go beside a piece. */
  controls: (piece: Piece) => ReactNode;
  onPoint: (change: string) => void;
}

const INDENT = 24;
/** A table is drawn whole, so in a longer one only the changed rows have buttons. */
const LONG_TABLE = 200;
const STATUSES = { kept: undefined, added: "Added", removed: "Removed", edited: "Edited" };

export const MarkedGroup = memo(function MarkedGroup({ group, current, controls, onPoint }: Props): ReactNode {
  const { pieces } = group;
  const [first] = pieces;
  if (!first) return null;
  const marks = ({ change, status, leads }: Piece) => ({
    "data-status": status,
    "data-difference": change ?? undefined,
    "data-current": change === current || undefined,
    "aria-description": leads ? STATUSES[status] : undefined,
    onClick: () => change !== null && onPoint(change),
  });
  const aside = (piece: Piece): ReactElement => <span className={styles.controls}>{controls(piece)}</span>;
  const marginLeft = INDENT * (first.depth - (first.role === "item" ? 1 : 0));

  if (!isRow(first)) {
    return (
      <div className={styles.piece} data-role={first.role} {...marks(first)}>
        {aside(first)}
        <div style={{ marginLeft }}>
          <Inside piece={first} />
          <Unseen html={first.unseen} />
        </div>
      </div>
    );
  }
  const columns = pieces.reduce((most, { element }) => Math.max(most, element.childElementCount), 1);
  return (
    <table className={styles.table} style={{ marginLeft }}>
      <tbody>
        {pieces.flatMap((piece, index) => [
          <tr
            key={index}
            ref={piece.change === current ? showChangedCell : undefined}
            className={styles.row}
            {...marks(piece)}
          >
            <td className={styles.gutter}>{(piece.leads || pieces.length <= LONG_TABLE) && aside(piece)}</td>
            <Inside piece={piece} />
          </tr>,
          piece.unseen !== null && (
            <tr key={`${index} unseen`} {...marks(piece)}>
              <td className={styles.gutter} />
              <td colSpan={columns}>
                <Unseen html={piece.unseen} />
              </td>
            </tr>
          ),
        ])}
      </tbody>
    </table>
  );
});

/** In a wide table, what changed may lie beyond either edge. */
function showChangedCell(row: HTMLTableRowElement | null): void {
  const [table, cell] = [row?.closest("table"), row?.querySelector("[data-class=changed]")?.closest("td, th")];
  if (!table || !cell) return;
  const [frame, wanted] = [table.getBoundingClientRect(), cell.getBoundingClientRect()];
  table.scrollLeft += Math.min(wanted.left - frame.left, Math.max(0, wanted.right - frame.right));
}

const Inside = memo(
  function Inside({ piece: { element, status } }: { piece: Piece }): ReactNode {
    const setting = useContext(LinkTargetsContext);
    const content = useMemo(() => drawInside(element), [element]);
    if (status !== "removed" || !setting.origin) return content;
    // Its images may have gone with it.
    return (
      <LinkTargetsContext value={{ ...setting, origin: { ...setting.origin, age: "old" } }}>
        {content}
      </LinkTargetsContext>
    );
  },
  ({ piece: before }, { piece: after }) => before.html === after.html && before.status === after.status,
);

const Unseen = memo(function Unseen({ html }: { html: string | null }): ReactNode {
  if (html === null) return null;
  return (
    <div className={styles.unseen}>
      <span>In the source</span>
      <samp>{draw(parseHtml(html))}</samp>
    </div>
  );
});
