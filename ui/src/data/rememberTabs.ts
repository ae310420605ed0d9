import { saveSession, useSavedState } from "./savedState";
import { useSessions } from "./sessions";
import { useTerminals } from "./terminals";
import { useTranscripts } from "./transcripts";

/** Gives each session back the tabs that it had on show, and keeps them for the next run. */
export function rememberTabs(): void {
  const saved = Object.entries(useSavedState.getState().sessions);
  useTerminals.setState({
    front: Object.fromEntries(saved.flatMap(([id, { terminal }]) => (terminal ? [[id, terminal]] : []))),
    split: Object.fromEntries(saved.map(([id, { main, side }]) => [id, side ? { main, side } : undefined])),
  });
  useTranscripts.setState({ open: Object.fromEntries(saved.map(([id, { transcript }]) => [id, transcript])) });

  useTerminals.subscribe(({ front, split }, before) => {
    for (const [id, panes] of Object.entries(split)) {
      if (panes !== before.split[id]) saveSession(id, panes ?? { main: "", side: "" });
    }
    for (const [id, terminal] of Object.entries(front))
      if (terminal !== before.front[id]) saveSession(id, { terminal });
  });
  useTranscripts.subscribe(({ open }, before) => {
    for (const [id, transcript] of Object.entries(open))
      if (transcript !== before.open[id]) saveSession(id, { transcript });
  });
  useSessions.subscribe(({ listing }) => {
    const all = Object.entries(useSavedState.getState().sessions);
    const kept = all.filter(([id]) => listing?.sessions.some((session) => session.id === id) ?? true);
    if (kept.length < all.length) useSavedState.setState({ sessions: Object.fromEntries(kept) });
  });
}
