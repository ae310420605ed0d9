import { ArrowUpDown, Heading } from "lucide-react";
import type { ReactElement } from "react";
import type { Versions } from "../../../host";
import { showText } from "../../../shared/text";
import { factPosition } from "./cursor";
import { DecisionButtons } from "./DecisionButtons";
import styles from "./TableChanges.module.css";
import type { Grid } from "./useGrid";
import { Value } from "./Value";

/** What happened to the table as a whole. */
export function Facts({ grid, versions }: { grid: Grid; versions: Versions }): ReactElement[] {
  const { table, cursor, pending } = grid;
  return table.facts.map(({ id, text, old, new: now }, index) => {
    const at = { position: factPosition(table, index), column: null };
    return (
      <div
        key={id}
        className={styles.fact}
        aria-current={cursor.position === at.position}
        data-pending={pending.has(id) || undefined}
        onMouseDown={() => grid.point(at)}
      >
        {old === null ? <ArrowUpDown size={13} /> : <Heading size={13} />}
        <span>{showText(text)}</span>
        <span className={styles.factValue}>{old !== null && <Value old={old} text={now ?? ""} />}</span>
        <DecisionButtons grid={grid} at={at} versions={versions} />
      </div>
    );
  });
}
