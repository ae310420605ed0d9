import { useDeferredValue, useMemo, useState } from "react";
import { literalPattern } from "../../../shared/literalPattern";
import type { Sides } from "../diff/lines";
import { indexOn, type Row } from "../diff/rows";

export interface Found {
  /** What the rows were found for, which may lag behind the typing. */
  query: string;
  total: number;
  at: number;
  row: Extract<Row, { type: "line" }> | undefined;
  /** Differs after each step and each new query. */
  step: string;
  onStep: (step: 1 | -1) => void;
}

/** Walks the lines that hold the query, folded ones too. `everyRow` keeps its identity for as long as the rows do. */
export function useSearchMatches(typed: string, sides: Sides, everyRow: () => Row[]): Found {
  const query = useDeferredValue(typed);
  const [walk, setWalk] = useState({ query, steps: 0 });
  const found = useMemo(() => {
    if (query === "") return [];
    const pattern = literalPattern(query);
    const holds = (side: keyof Sides, index: number | null): boolean =>
      index !== null && pattern.test(sides[side].text(index));
    return everyRow()
      .filter((row) => row.type === "line")
      .filter((row) => holds("new", row.new) || holds("old", indexOn("old", row)));
  }, [query, sides, everyRow]);

  const steps = walk.query === query ? walk.steps : 0;
  const total = found.length;
  const at = total && ((steps % total) + total) % total;
  const onStep = (step: 1 | -1): void => setWalk({ query, steps: steps + step });
  return { query, total, at, row: found[at], step: `${steps} ${query}`, onStep };
}
