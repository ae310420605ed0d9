import {
  useContext,
  useRef,
  useState,
  type KeyboardEvent,
  type PointerEvent,
  type ReactElement,
  type ReactNode,
} from "react";
import { useSavedState } from "../../../data";
import { useReview, useSessionReview } from "../state/context";
import styles from "./List.module.css";
import { IsBesideContext } from "./sidebarState";
import { ROW_HEIGHT } from "./VirtualList";

const MIN_HEIGHT = ROW_HEIGHT + 8;
const MIN_ROWS = 3;
/** Room for the rest of a turn's files, which arrive while the first is being read. */
const ROWS_IN_A_TURN = 8;
const STEPS: Record<string, number> = { ArrowUp: -ROW_HEIGHT, ArrowDown: ROW_HEIGHT };

interface Props {
  top: ReactNode;
  /** How many there are to fit. Without that it takes a fixed share. */
  rows?: number;
  children: ReactNode;
}

/** The list beside the code, or above it where there is no room. */
export function ListPane(props: Props): ReactElement {
  if (!useContext(IsBesideContext)) return <Above {...props} />;
  return (
    <div className={styles.pane} data-beside>
      {props.top}
      {props.children}
    </div>
  );
}

/** With a line to drag. It fits its rows only as a file or a fold opens, so that no text moves. */
function Above({ top, rows: given, children }: Props): ReactElement {
  const rows = given ?? 0;
  const { model, decisions } = useSessionReview();
  const path = useReview(({ file }) => file?.path);
  const unfolded = useReview((state) => state.unfolded);
  const expected = decisions.agentIsWorking && !model.scope ? ROWS_IN_A_TURN : 0;
  const [fitted, setFitted] = useState({ path, unfolded, rows: model.listRows || Math.max(rows, expected) });
  // It does not shrink under a run of clicks, which would move the buttons.
  if (fitted.path !== path || fitted.unfolded !== unfolded) {
    setFitted({ path, unfolded, rows: Math.max(rows, path === undefined ? expected : fitted.rows) });
  }
  model.listRows = fitted.rows;
  const wanted = Math.max(model.scope ? 1 : MIN_ROWS, path === undefined ? rows : fitted.rows) * ROW_HEIGHT + 8;

  const dragged = useSavedState((state) => state.listHeight);
  const list = useRef<HTMLDivElement>(null);
  const resize = (height: (box: DOMRect) => number): void => {
    const box = list.current?.getBoundingClientRect();
    if (box) useSavedState.setState({ listHeight: Math.max(MIN_HEIGHT, Math.round(height(box))) });
  };
  const grab = (event: PointerEvent): void => {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
  };
  const drag = ({ currentTarget, pointerId, clientY }: PointerEvent): void => {
    if (currentTarget.hasPointerCapture(pointerId)) resize(({ top }) => clientY - top);
  };
  const nudge = ({ key }: KeyboardEvent): void => {
    const step = STEPS[key];
    if (step) resize(({ height }) => height + step);
  };
  const height = dragged > 0 ? `min(${dragged}px, 60cqh)` : given === undefined ? "20cqh" : `min(${wanted}px, 26cqh)`;

  return (
    <div className={styles.pane}>
      {top}
      <div ref={list} className={styles.sized} style={{ height }}>
        {children}
      </div>
      <div
        role="separator"
        tabIndex={0}
        aria-label="Height of the file list"
        aria-valuenow={dragged}
        aria-valuetext={dragged ? `${dragged} pixels` : "Fits its files"}
        title="Drag to resize, or double-click to fit"
        className={styles.splitter}
        onPointerDown={grab}
        onPointerMove={drag}
        onKeyDown={nudge}
        onDoubleClick={() => useSavedState.setState({ listHeight: 0 })}
      />
    </div>
  );
}
