import type { ReactElement } from "react";
import type { Tone } from "./Pill";

/** A status colour. Words beside it say the same. */
export function Dot({ tone, hollow }: { tone: Tone; hollow?: boolean }): ReactElement {
  const colour = `var(--${tone})`;
  return (
    <svg width={8} height={8} style={{ flex: "none" }} aria-hidden>
      <circle cx={4} cy={4} r={3.25} strokeWidth={1.5} stroke={colour} fill={hollow ? "none" : colour} />
    </svg>
  );
}
