/** Browsers cannot lay out much more than this, so the scroll bar of a longer list is to scale. */
export const MAX_HEIGHT = 4_000_000;
/** This near either end it is not, which leaves the wheel room to get there a row at a time. */
const MARGIN = 100_000;

/** Carries a distance from one range into another. It is its own inverse, with the ranges swapped. */
export function rescale(distance: number, from: number, to: number): number {
  if (from === to || distance <= MARGIN) return distance;
  if (from - distance <= MARGIN) return to - (from - distance);
  return Math.round(MARGIN + ((distance - MARGIN) / (from - 2 * MARGIN)) * (to - 2 * MARGIN));
}
