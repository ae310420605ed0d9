import { useEffect, useEffectEvent, useRef, useState } from "react";
import { call, toEngineError, type EngineError, type Showing, type Shown } from "../engine";
import type { ViewProps } from "../preview/props";
import { afterPaint } from "../shared/afterPaint";

export interface Comparison {
  /** The last answer, which stays while the next is on its way and when that fails. */
  shown?: Shown;
  error?: EngineError;
}

/** One page of a file's differences, kept current. A file that cannot be compared at all gives way to its lines. */
export function useComparison(props: ViewProps, { first, count, unchanged }: Showing): Comparison {
  const { versions, revision, reading } = props;
  const [state, setState] = useState<Comparison>({ shown: props.firstPage });
  const queue = useRef(Promise.resolve());
  const isUnpainted = useRef(props.firstPage !== undefined);
  useEffect(() => {
    let superseded = false;
    queue.current = queue.current.then(async () => {
      // A page that was fetched ahead is shown before it is checked.
      if (isUnpainted.current) await new Promise<void>((painted) => afterPaint(painted));
      isUnpainted.current = false;
      if (superseded) return;
      try {
        const page = { first, count, unchanged };
        const shown = await call("show_differences", { versions, options: reading, page, most_bytes: null });
        setState((before) =>
          !before.error && JSON.stringify(before.shown) === JSON.stringify(shown) ? before : { shown },
        );
      } catch (thrown) {
        setState(({ shown }) => ({ shown, error: toEngineError(thrown) }));
      }
    });
    return () => {
      superseded = true;
    };
  }, [versions, revision, reading, first, count, unchanged]);

  const report = useEffectEvent(() => {
    if (state.shown) props.onShown();
    else if (state.error) props.onShowText(state.error.message);
  });
  useEffect(() => report(), [state]);
  return state;
}
