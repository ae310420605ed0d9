import { Check, KeyRound, X } from "lucide-react";
import type { CSSProperties, ReactElement } from "react";
import type { ComparedColumn } from "../../../host";
import { formatNumber, Menu, Pill } from "../../../shared";
import { showText } from "../../../shared/text";
import { HEADER } from "./cursor";
import { columnChoices, describeColumn } from "./describe";
import styles from "./TableChanges.module.css";
import type { Grid } from "./useGrid";
import { Value } from "./Value";

interface Props {
  grid: Grid;
  column: ComparedColumn;
  index: number;
  style: CSSProperties;
}

const PILLS: Record<string, ReactElement> = {
  added: <Pill tone="add">new</Pill>,
  deleted: <Pill tone="del">removed</Pill>,
};

export function Heading({ grid, column, index, style }: Props): ReactElement {
  const { table, cursor, decide } = grid;
  const { name, old_name, kind, changed, is_numeric } = column;
  const at = { position: HEADER, column: index };
  const items = (decide ? columnChoices(column) : []).map(({ label, verdict, id }) => ({
    label,
    icon: verdict === "accept" ? Check : X,
    onSelect: () => decide?.(verdict, at, [id]),
  }));
  const heading = (
    <div
      role="columnheader"
      aria-colindex={index + 1}
      aria-selected={cursor.position === HEADER && cursor.column === index}
      title={showText(`${name}: ${describeColumn(column)}`)}
      className={styles.heading}
      data-kind={kind ?? undefined}
      data-numeric={is_numeric || undefined}
      style={style}
      onPointerDown={() => grid.point(at)}
    >
      {table.key.includes(name) && <KeyRound size={11} aria-label="Key" />}
      <Value old={old_name ?? undefined} text={name} />
      {kind && PILLS[kind]}
      {changed > 0 && <Pill tone="info">{formatNumber(changed)}</Pill>}
    </div>
  );
  return items.length > 0 ? <Menu trigger={heading} items={items} /> : heading;
}
