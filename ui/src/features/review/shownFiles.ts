import { useEffect } from "react";
import { create } from "zustand";
import { useSavedState } from "../../data";
import { onEvent, type OsText, type SessionId } from "../../host";
import { toast } from "../../shared";
import { showPath } from "../../shared/text";
import { PANE_ID } from "./focus";
import { showFile } from "./show";
import { reviewOf } from "./state/context";

/** For this long after a key, a click or a scroll in the review, the user is taken to be reading it. */
const READING_MS = 30_000;

/** The latest file that an agent has asked to show, by session, until that session is in front. */
const useAsked = create<Record<SessionId, OsText | undefined>>(() => ({}));
onEvent((event) => event.type === "show_file" && useAsked.setState({ [event.session]: event.path }));

let readAt = -Infinity;
for (const type of ["keydown", "pointerdown", "wheel"]) {
  const note = ({ target }: Event): void => {
    if (target instanceof Element && target.closest(`#${PANE_ID}`)) readAt = performance.now();
  };
  window.addEventListener(type, note, { capture: true, passive: true });
}

/** Opens what the session's agents ask to show. While the user reads something else, it is only offered. */
export function useShownFiles(session: SessionId): void {
  const path = useAsked((asked) => asked[session]);
  useEffect(() => {
    if (path === undefined) return;
    useAsked.setState({ [session]: undefined });
    // Opening draws at once, which an effect may not.
    queueMicrotask(() => showOrOffer(session, path));
  }, [session, path]);
}

function showOrOffer(session: SessionId, path: OsText): void {
  const { model, timeline } = reviewOf(session);
  const [open, past] = [model.state.file?.path, timeline.store.getState().past];
  const pane = document.getElementById(PANE_ID);
  const isAttended = pane?.matches(":hover, :focus-within, :has(textarea)") || performance.now() - readAt < READING_MS;
  // A folded review would push the terminal aside as it came back.
  const isOutOfSight = useSavedState.getState().folded === "review" || document.querySelector("[role=dialog]");
  if (past || isOutOfSight || (open !== undefined && open !== path && isAttended)) {
    const run = (): void => showFile(session, path);
    toast(`An agent would like to show you ${showPath(path)}.`, { label: "Open", run });
  } else if (open !== path) showFile(session, path);
}
