import type { HunkId, Review, Target } from "../../../host";
import type { Pending } from "./state";

/** The changes that are to be reverted when a turn ends. */
export function heldIds(review: Review | null): Set<HunkId> {
  const waiting = review?.held.filter(({ problem }) => problem === null) ?? [];
  const others = (): Set<HunkId> => {
    const hunks = review?.changes.flatMap(({ hunks }) => hunks) ?? [];
    return new Set(hunks.filter(({ ownership }) => ownership === "outside").map(({ id }) => id));
  };
  return new Set(
    waiting.flatMap(({ target, options }) => {
      const left = target.type === "shown" && !options.others ? others() : undefined;
      return idsOf(target).filter((id) => !left?.has(id));
    }),
  );
}

/** The window's own marks, with the engine's word on what is held. */
export function withHeld(pending: ReadonlyMap<HunkId, Pending>, review: Review): ReadonlyMap<HunkId, Pending> {
  const own = [...pending].filter(([, state]) => state !== "held");
  if (own.length === pending.size && review.held.length === 0) return pending;
  return new Map([...own, ...[...heldIds(review)].map((id) => [id, "held"] as const)]);
}

function idsOf(target: Target): HunkId[] {
  if (target.type === "hunks") return target.ids;
  if (target.type === "lines") return [target.id];
  return target.type === "shown" ? target.files.flatMap(({ ids }) => ids) : [];
}
