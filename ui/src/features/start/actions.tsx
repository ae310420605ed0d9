import { create } from "zustand";
import { allSessions, findSession, refreshSessions, selectSession, useSavedState } from "../../data";
import { call, type OsText } from "../../host";
import { toastError } from "../../shared";
import { openModal } from "../../shared/modal";
import { NewSession } from "./NewSession";

export const useDemo = create<{ starting: boolean }>(() => ({ starting: false }));

/** With no folder given, it proposes that of the session on show. */
export function newSession(folder?: OsText): void {
  const selected = findSession(useSavedState.getState().session);
  openModal(<NewSession folder={folder ?? selected?.project ?? null} />);
}

/** Shows the folder's latest open session, or offers to start one. */
export function openFolder(folder: OsText): void {
  const [latest] = allSessions()
    .filter(({ workspace, status }) => status !== "completed" && `${folder}/`.startsWith(`${workspace}/`))
    .sort((a, b) => b.active_at - a.active_at);
  if (latest) selectSession(latest.id);
  else newSession(folder);
}

export async function startDemo(): Promise<void> {
  if (useDemo.getState().starting) return;
  useDemo.setState({ starting: true });
  try {
    const session = await call("start_demo", {});
    await refreshSessions();
    selectSession(session.id);
  } catch (thrown) {
    toastError(thrown);
  } finally {
    useDemo.setState({ starting: false });
  }
}
