import { clamp } from "../../shared";

/** The row to which a key moves the cursor, or undefined if it is no such key. */
export function rowAfter(key: string, row: number, rows: number, page: number): number | undefined {
  const steps: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: page,
    PageUp: -page,
    End: rows,
    Home: -rows,
  };
  const step = steps[key];
  return step === undefined ? undefined : clamp(row + step, 0, rows - 1);
}
