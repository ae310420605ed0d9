import { useMemo } from "react";
import { useStore } from "zustand";
import type { Block, CommentAnchor, Flag, ReviewComment } from "../../../host";
import { useDraft } from "../comments/drafts";
import { useFileComments } from "../comments/LineComments";
import type { PreparedDiff } from "../diff/PreparedDiff";
import { useSessionReview } from "../state/context";
import { overviewOf } from "../state/overview";
import type { OpenFile } from "../state/state";
import { placeComments, type PlacedComments } from "./placeComments";

/** A line, counted from 0. */
export interface LineAt {
  side: "old" | "new";
  index: number;
}

/** What stands under a file's lines. */
export interface Annotations {
  comments: PlacedComments<ReviewComment>;
  /** The comment that is being written. */
  draft: PlacedComments<{ anchor: CommentAnchor }>;
  flags: Flag[];
  /** The lines that have any of these. */
  lines: LineAt[];
}

const NO_FLAGS: Flag[] = [];

/** `removed` has the old lines that are on show. */
export function useAnnotations({ marks }: OpenFile, { diff, sides }: PreparedDiff, removed: Block[]): Annotations {
  const { model } = useSessionReview();
  const isPast = model.scope !== undefined;
  const made = useFileComments(model.session, diff.path, isPast);
  const anchor = useDraft(model.session, (draft) =>
    draft?.anchor.path === diff.path && !draft.comment ? draft.anchor : null,
  );
  // A name that is gone can still be used in a file that did not change.
  const unchanged = useStore(overviewOf(model).store, ({ view }) =>
    diff.hunks.length === 0 ? view?.overview.flags : undefined,
  );
  const own = marks?.flags ?? NO_FLAGS;

  return useMemo(() => {
    const comments = placeComments(made, sides, removed, isPast);
    // Nothing follows a draft through the file, so it is found by what it quotes.
    const draft = placeComments(anchor ? [{ anchor }] : [], sides, removed, true);
    const flags = unchanged?.filter(({ path, side }) => path === diff.path && side === "new") ?? own;
    const lines = (["old", "new"] as const).flatMap((side) =>
      [...comments[side].keys(), ...draft[side].keys()].map((index) => ({ side, index })),
    );
    return { comments, draft, flags, lines: [...lines, ...flags.map(({ side, line }) => ({ side, index: line - 1 }))] };
  }, [made, anchor, sides, removed, isPast, unchanged, own, diff]);
}
