import type { ReactElement } from "react";
import type { Versions } from "../../../host";
import { VerdictButtons } from "../../parts/VerdictButtons";
import { slots } from "../../slots";
import { targetAt, type Cursor } from "./cursor";
import { anchorAt } from "./describe";
import styles from "./TableChanges.module.css";
import type { Grid } from "./useGrid";

interface Props {
  grid: Grid;
  at: Cursor;
  versions: Versions;
  role?: "gridcell";
}

/** Comment, Revert and Accept, for whatever is at one place. */
export function DecisionButtons({ grid, at, versions, role }: Props): ReactElement {
  const { table, cursor, decide } = grid;
  const { noun, ids } = targetAt(table, at);
  const anchor = anchorAt(table, at, versions);
  const isCurrent = at.position === cursor.position;
  const what = noun === "cell" || noun === "column" ? noun : undefined;
  return (
    <span role={role} className={styles.verdicts} onMouseDown={(event) => event.stopPropagation()}>
      {anchor && <slots.CommentButton anchor={anchor} />}
      {decide && ids.length > 0 && (
        <VerdictButtons {...{ what, isCurrent }} tabIndex={-1} onDecide={(verdict) => decide(verdict, at)} />
      )}
    </span>
  );
}
